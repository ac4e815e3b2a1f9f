//! A large CSV file, whose plain rows go straight to their types. Any option for the reader takes the careful way.

use rayon::prelude::*;

use super::*;

const HEADER: &str = "id,name,price,ratio,day,seen,paid";
const USUAL: [&str; 7] = ["7", "Ada", "1.50", "0.25", "2026-01-31", "2026-01-31 09:30:00", "true"];
const ROWS: usize = 4_400;

/// Long names make it large with few rows.
fn file(last: &str) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let row = |id: usize| {
        let name = ["Zoë", "\"a, \"\"b\"\"\"", "\"\"", "", "5\" disk", &"long ".repeat(600)[..2999]][random.usize(..6)]
            .to_owned();
        let cells = [
            format!("{}.{:02}", random.i32(-9..99), random.u8(..100)),
            (f64::from(random.i32(-999..999)) / 16.0).to_string(),
            format!("19{:02}-02-28", random.u8(..100)),
            format!("2026-12-31T23:59:{:02}{}", random.u8(..60), ["", ".5", ".000001Z"][random.usize(..3)]),
            random.bool().to_string(),
        ];
        format!("{id},{name},{}", cells.map(|cell| if random.u8(..9) == 0 { String::new() } else { cell }).join(","))
    };
    format!("{HEADER}\r\n{}\r\n{last}", (0..ROWS).map(row).join("\r\n"))
}

fn with_cell(at: usize, cell: &str) -> String {
    let mut cells = USUAL;
    cells[at] = cell;
    cells.join(",")
}

#[test]
fn a_late_value_is_read_as_the_careful_reader_reads_it() {
    let cells = [
        (0, "7"),
        (0, "3000000000"),
        (0, "007"),
        (0, "1.5"),
        (0, "N/A"),
        (0, "\" 7\""),
        (1, "NULL"),
        (1, " padded "),
        (1, "\"two\nlines\""),
        (2, "1.5"),
        (2, "$1.50"),
        (3, "0.250"),
        (3, "0.12345678901234567890123"),
        (4, "2026-02-30"),
        (4, "2026-01-31 09:30:00"),
        (5, "2026-01-31 09:30:00+01:00"),
        (6, "yes"),
    ];
    let rows = [HEADER, ",,,,,,", "1,2", ",Total,1.50,,,,", "\n\n"].map(str::to_owned);
    cells.map(|(at, cell)| with_cell(at, cell)).into_par_iter().chain(rows).for_each(|last| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        std::fs::write(&path, file(&last)).unwrap();
        assert!(path.metadata().unwrap().len() > 2 << 20);
        let [quick, careful] = ["", "--encoding utf-8"].map(|options| open(path.to_str().unwrap(), options));
        assert_eq!((quick.status, &quick.stderr), (careful.status, &careful.stderr), "{last}");
        assert!(quick.stdout == careful.stdout, "{last}");
    });
}

#[test]
fn a_late_wide_number_widens_its_column() {
    let read = table(load("t.csv", file(&with_cell(0, "3000000000")), ""));
    assert!(read.starts_with(
        "id bigint, name string, price decimal(18,2), ratio double, day date, seen timestamp, paid boolean\n"
    ));
    assert!(read.ends_with("[3000000000,\"Ada\",\"1.50\",0.25,\"2026-01-31\",\"2026-01-31 09:30:00\",true]"));
    assert_eq!(read.lines().count(), ROWS + 2);
}

#[test]
fn numbers_and_times_are_written_as_they_are_cast_to_text() {
    let values = [
        "CAST(id * id * id - 4000 AS DECIMAL(20,0)) * 0.0001",
        "CAST(-id AS DECIMAL(5,0))",
        "CAST(id AS DECIMAL(38,0)) * 100000000000000000000",
        "date_add(DATE '1970-01-01', CAST(id * 100003 - 800000 AS INT))",
        "timestamp_millis(id * 9999999500 - 99999999000)",
    ];
    let written = |wrap: &str| {
        let columns = values.iter().enumerate().map(|(at, value)| format!("{} AS c{at}", wrap.replace('@', value)));
        framewalk(&[
            "run",
            "--format",
            "csv",
            "--raw-csv",
            "-e",
            &format!("SELECT {} FROM range(40)", { columns }.join(", ")),
        ])
        .success()
    };
    assert_eq!(written("@"), written("CAST(@ AS STRING)"));
}

/// The texts repeat throughout, never, or only in the first rows: each is kept in its own way.
#[test]
fn long_columns_of_text_are_read_and_written_in_a_window_s_order() {
    let mut random = fastrand::Rng::with_seed(5);
    let padding = "x".repeat(300);
    let row = |id: usize| {
        let team = ["", "b", "a team with a long name", "a team with a longer name"][random.usize(..4)];
        let late = if id < 2_000 { id % 7 } else { id };
        (team, id, format!("{id},{team},{padding}{id},note {late}"))
    };
    let mut rows = (0..8_000).map(row).collect_vec();
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let text = format!("id,team,own,late\n{}\n", rows.iter().map(|(.., line)| line).join("\n"));
    std::fs::write(path("t.csv"), text).unwrap();

    rows.sort_by_key(|(team, id, _)| (*team, std::cmp::Reverse(*id)));
    let teams = rows.chunk_by(|a, b| a.0 == b.0);
    let lines = teams.flat_map(|team| (1..).zip(team).map(|(n, (.., line))| format!("{line},{n},{}\n", team.len())));
    let expected = format!("id,team,own,late,n,size\n{}", String::from_iter(lines));
    let query = "SELECT *, row_number() OVER (PARTITION BY team ORDER BY id DESC) AS n, \
        count(*) OVER (PARTITION BY team) AS size FROM t";
    for name in ["out.csv", "out.jsonl", "out.parquet"] {
        framewalk(&["run", "--table", &path("t.csv"), "--output", &path(name), "-e", query]).success();
        let read = framewalk(&["run", "--table", &path(name), "--format", "csv", "-e", "SELECT * FROM out"]);
        assert!(read.success() == expected, "{name}");
    }
}
