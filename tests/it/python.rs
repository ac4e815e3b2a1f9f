//! Holds the interpreter against what Python and PySpark printed for the programs in `tests/python`.

use crate::support::{framewalk, on_program};

#[test]
fn each_program_prints_what_python_printed() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/python")).unwrap();
    let programs: Vec<_> = folder
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .collect();
    assert!(!programs.is_empty());
    for program in programs {
        let expected = std::fs::read_to_string(program.with_extension("out")).unwrap();
        let printed = framewalk(&["run", program.to_str().unwrap()]).success();
        for (ours, theirs) in printed.lines().zip(expected.lines()) {
            assert_eq!(ours, theirs, "{}", program.display());
        }
        assert_eq!(printed.lines().count(), expected.lines().count(), "{}", program.display());
    }
}

#[test]
fn what_would_differ_from_python_is_refused() {
    let programs = [
        "print(frozenset([1]))",
        "print(1000 is 10 ** 3)",
        "print(sorted([2, float('nan'), 1]))",
        "print(float('nan') in [float('nan')])",
        "print('²'.isdigit())",
        "print(f'{1234:08,}')",
        "print('%.3d' % 5)",
        "print(dict(map(reversed, [(1, 2)])))",
        "from datetime import datetime\ndatetime.strptime('2024 05 1', '%Y %W %w')",
        "from datetime import datetime\ndatetime.fromisoformat('2024-01-05T10:00:00+02:00')",
        "Window.rowsBetween(-2 ** 31, 0)",
    ];
    for program in programs {
        let refusal = on_program(&["run"], "py", program).refusal();
        assert!(refusal.contains("framewalk does not support"), "{program}\n{refusal}");
    }
}

#[test]
fn a_column_in_place_of_a_plain_value_is_answered_with_a_note() {
    let notes = |call: &str| {
        let output = on_program(&["run"], "py", &format!("print(spark.range(1).select({call}).first()[0])"));
        (output.stdout, output.stderr.matches("only on Spark Connect").count())
    };
    assert_eq!(notes("F.concat_ws(F.lit('-'), 'id', 'id')"), ("0-0\n".to_owned(), 1));
    assert_eq!(notes("F.concat_ws('-', 'id', 'id')"), ("0-0\n".to_owned(), 0));
    assert_eq!(notes("F.lit('ab').like(F.lit('a%'))"), ("True\n".to_owned(), 1));
    assert_eq!(notes("F.log(F.lit(2.0), F.lit(1))"), ("0.0\n".to_owned(), 1));
    assert_eq!(notes("F.lpad('id', F.lit(2), F.lit('x'))"), ("x0\n".to_owned(), 0));
}

#[test]
fn a_column_as_the_default_of_lag_is_answered_with_a_note() {
    let program = "w = Window.orderBy('id')
before, after = F.lag('id', 1, F.col('id') - 10).over(w), F.lead('id', default=F.lit(7)).over(w)
print([tuple(row) for row in spark.range(2).select(before, after).collect()])";
    let output = on_program(&["run"], "py", program);
    assert_eq!(output.stderr.matches("only on Spark Connect").count(), 1, "{}", output.stderr);
    assert_eq!(output.stdout, "[(-10, 1), (0, 7)]\n");
    assert_eq!(on_program(&["run"], "py", "F.lag('id', 1, 0)\nprint()").stderr, "");
}

#[test]
fn a_program_that_sees_the_order_of_a_set_is_told_that_it_has_none() {
    assert!(on_program(&["run"], "py", "print(list({'a', 'b'}))").stderr.contains("a set has no order"));
    assert_eq!(on_program(&["run"], "py", "print(sorted({'a', 'b'}))").stderr, "");
}

#[test]
fn a_self_join_is_ambiguous_under_a_hint_too() {
    for other in ["F.broadcast(d)", "d.coalesce(1)", "d.repartition(2)"] {
        let program = format!("d = spark.range(3)\nd.join({other}, d.id > d.id).show()");
        assert!(on_program(&["run"], "py", &program).refusal().contains("ambiguous"), "{program}");
    }
}
