//! A large CSV or JSON file, whose plain rows go straight to their types. Any option for the reader takes the careful way.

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
        (3, "1e-05"),
        (3, "1E5"),
        (3, "1e+20"),
        (5, "2026-01-31 09:30:00+00:00"),
        (4, "2026-02-30"),
        (4, "2026-01-31 09:30:00"),
        (5, "2026-01-31 09:30:00+01:00"),
        (6, "yes"),
    ];
    let rows = [HEADER, ",,,,,,", "1,2", ",Total,1.50,,,,", "\n\n"].map(str::to_owned);
    cells.map(|(at, cell)| with_cell(at, cell)).into_par_iter().chain(rows).for_each(|last| {
        assert_read_alike("t.csv", &file(&last));
    });
}

#[track_caller]
fn assert_read_alike(name: &str, text: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    assert!(text.len() > 2 << 20);
    let [quick, careful] = ["", "--encoding utf-8"].map(|options| open(path.to_str().unwrap(), options));
    let end = &text[text.ceil_char_boundary(text.len() - 80)..];
    assert_eq!((quick.status, &quick.stderr), (careful.status, &careful.stderr), "{end}");
    assert!(quick.stdout == careful.stdout, "{end}");
}

/// As programs write them: a key can be missing or out of its place.
fn objects() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let object = |id: usize| {
        let name = ["Zoë", "a \"b\"\n\\", "", "NULL", " 7 ", &"long ".repeat(600)][random.usize(..6)].to_owned();
        let mut entries = vec![
            format!("\"id\":{id}"),
            format!("\"name\": {}", Value::from(name)),
            format!("\"price\":{}.{:02}", random.i32(-9..99), random.u8(..100)),
            format!("\"ratio\" : {}", ["0.125", "-3", "2.5e-7", "null", "0.30000000000000004"][random.usize(..5)]),
            format!("\"day\":{}", ["\"1999-02-28\"", "\"\"", "null"][random.usize(..3)]),
            format!("\"s\\u0065en\":\"2026-12-31T23:59:{:02}.000Z\"", random.u8(..60)),
            format!("\"paid\":{}", random.bool()),
        ];
        match random.u8(..9) {
            0 if id > 0 => random.shuffle(&mut entries),
            1 if id > 0 => drop(entries.remove(random.usize(..7))),
            _ => {}
        }
        format!("{{{}}}", entries.join(","))
    };
    (0..ROWS).map(object).collect()
}

#[test]
fn a_late_json_value_is_read_as_the_careful_reader_reads_it() {
    let rows = objects().join("\n");
    let lasts = [
        "{}",
        r#"{"id":3000000000}"#,
        r#"{"id":1.5}"#,
        r#"{"id":"007"}"#,
        r#"{"id":true}"#,
        r#"{"id":1,"id":2}"#,
        r#"{"new":1}"#,
        r#"{"name":1.50}"#,
        r#"{"name":{"first":"Ada"}}"#,
        r#"{"name":"a } b"}"#,
        r#"{"price":1.255}"#,
        r#"{"ratio":NaN}"#,
        r#"{"ratio":0.12345678901234567890123}"#,
        r#"{"day":"2026-01-31 09:30:00"}"#,
        r#"{"day":20260131}"#,
        r#"{"paid":"yes"}"#,
        r#"{"id":1 "paid":true}"#,
        r#"{"id":1"#,
        r#"{"id":1}]"#,
    ];
    lasts.into_par_iter().for_each(|last| assert_read_alike("t.jsonl", &format!("{rows}\n{last}\n")));
}

#[test]
fn a_large_list_of_objects_is_read_whole_or_not_at_all() {
    let rows = objects();
    let (compact, indented) = (rows.join(","), rows.iter().map(|row| row.replace(",\"", ",\r\n  \"")).join(",\r\n"));
    let indented = indented.replace("\"paid\"", "\"Is Paid\"");
    let lists = [format!("[{compact}]"), format!("\u{feff}[\r\n{indented}\r\n]\r\n"), format!("[{compact}")];
    lists.par_iter().for_each(|list| assert_read_alike("t.json", list));
    let read = table(load("t.json", &lists[0], ""));
    assert!(read.starts_with(
        "id int, name string, price decimal(18,2), ratio double, day date, seen timestamp, paid boolean\n[0,"
    ));
    assert_eq!(read.lines().count(), ROWS + 1);
    assert_says(&load("t.json", &lists[2], "").stderr, &["it is not JSON in line 1"]);
}

#[test]
fn a_column_that_starts_with_gaps_takes_its_type_from_later_rows() {
    let note = "x".repeat(500);
    let lines = format!("{{\"note\":\"{note}\",\"ended\":\"\"}}\n").repeat(ROWS) + r#"{"ended":"2026-01-31"}"#;
    assert!(table(load("t.jsonl", lines, "")).starts_with("note string, ended date\n"));
    let lines = format!("note,score\n{}last,5\n", format!("{note},none\n").repeat(ROWS));
    assert!(table(load("t.csv", lines, "")).starts_with("note string, score int\n"));
}

#[test]
fn spark_s_reader_sees_a_late_key_and_a_late_fraction() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.json");
    let rows = format!("{{\"n\":1,\"note\":\"{}\"}}\n", "x".repeat(2000)).repeat(1_100);
    std::fs::write(&path, format!("{rows}{rows}{{\"n\":0.5}}\n{rows}{{\"late\":7}}\n")).unwrap();
    let program =
        format!("spark.read.json({}).selectExpr('sum(n) n', 'max(late) late').show()", Value::from(path.to_str()));
    assert_eq!(table(framewalk(&["run", "--format", "json", "-e", &program])), "n double, late bigint\n[3300.5,7]");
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
    let written = |format: &str, wrap: &str| {
        let columns = values.iter().enumerate().map(|(at, value)| format!("{} AS c{at}", wrap.replace('@', value)));
        let query = format!("SELECT {} FROM range(40)", { columns }.join(", "));
        framewalk(&["run", "--format", format, "--raw-csv", "-e", &query]).success()
    };
    for format in ["csv", "jsonl"] {
        let some = "if(id % 7 = 0, NULL, @)";
        assert_eq!(written(format, some), written(format, &format!("CAST({some} AS STRING)")));
    }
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
