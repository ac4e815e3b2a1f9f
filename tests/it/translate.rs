//! A translation must show what Spark showed for the original. `scripts/check_translations.py` asks Spark itself.

use rayon::prelude::*;

use crate::recorded::{Case, cases, difference};
use crate::support::{Output, framewalk, on_program};

fn translate(language: &str, program: &str) -> Output {
    on_program(&["translate", "--to", if language == "sql" { "pyspark" } else { "sql" }], language, program)
}

fn run_translation(language: &str, translation: &str) -> Output {
    on_program(&["run", "--format", "json"], if language == "sql" { "py" } else { "sql" }, translation)
}

fn assert_same_tables(cases: &[Case], may_refuse: bool) {
    let fault = |case: &Case| {
        let translation = translate(&case.lang, &case.program);
        let fault = match translation.status {
            0 => difference(case, &run_translation(&case.lang, &translation.stdout))?,
            1 if may_refuse && translation.stderr.contains("does not support") => return None,
            _ => translation.stderr,
        };
        Some(format!("{}: {fault}\n{}", case.id, translation.stdout))
    };
    let answering = cases.par_iter().filter(|case| case.expect.as_ref().is_some_and(|tables| !tables.is_empty()));
    let faults: Vec<String> = answering.filter_map(fault).collect();
    assert!(faults.is_empty(), "{} translations differ:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn whole_programs_show_the_same_tables_in_the_other_language() {
    for file in ["programs", "shapes"] {
        assert_same_tables(&cases(file), false);
    }
}

#[test]
fn every_recorded_case_is_the_same_or_refused() {
    assert_same_tables(&cases(""), true);
}

#[test]
fn translations_read_well() {
    let all = cases("");
    for id in [
        "sql-top-n-per-group",
        "sql-moving-avg-days",
        "py-sessionize",
        "py-top-n-per-group",
        "shape-py-collect",
        "py-funnel",
        "shape-py-cube",
    ] {
        let case = all.iter().find(|case| case.id == id).unwrap();
        insta::assert_snapshot!(id, translate(&case.lang, &case.program).success());
    }
}

#[test]
fn a_bare_expression_brings_its_sample_along() {
    let expression = "sum(amount) OVER (PARTITION BY region ORDER BY amount)";
    let translation = translate("sql", expression).success();
    assert!(translation.contains("sales = spark.createDataFrame("), "{translation}");
    let original = framewalk(&["run", "--format", "json", "-e", expression]);
    assert_eq!(run_translation("sql", &translation).success(), original.success());
}

#[test]
fn a_file_is_read_by_its_name() {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(file.path(), "who,paid\nAda,3\n").unwrap();
    let table = format!("ledger={}", file.path().display());
    for (to, read) in [("sql", "FROM ledger"), ("pyspark", "spark.table(\"ledger\")")] {
        let text = framewalk(&["translate", "--to", to, "--table", &table, "-e", "sum(paid) OVER ()"]).success();
        assert!(text.contains("`ledger` comes from a file") && text.contains(read) && !text.contains("Ada"), "{text}");
    }
}

#[test]
fn a_long_table_is_read_by_its_name() {
    let text =
        translate("py", "many = spark.createDataFrame([(n,) for n in range(1001)], 'n int')\nmany.show()").success();
    assert!(text.starts_with("-- `many` has 1001 rows") && text.ends_with("FROM many;\n"), "{text}");
}

#[test]
fn printed_text_stays_inside_its_comment() {
    let program = "print('a\\rSELECT 1; \\\\')\nspark.range(1).show()";
    let text = translate("py", program).success();
    assert_eq!(text.lines().next(), Some(r#"-- Not translated: a print of "a\rSELECT 1; \"."#));
    assert_eq!(run_translation("py", &text).json_lines().len(), 1);
}

#[test]
fn what_has_no_form_is_refused() {
    let refusal = translate("py", "spark.range(1).toDF('${total}').show()").refusal();
    assert!(refusal.contains("does not support writing the name `${total}` in SQL"), "{refusal}");
    let refusal = translate("sql", "CREATE TEMP VIEW nothing AS SELECT 1").refusal();
    assert!(refusal.contains("shows no table"), "{refusal}");
}
