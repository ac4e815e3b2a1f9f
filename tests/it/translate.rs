//! A translation must show what Spark showed for the original. `scripts/check_translations.py` asks Spark itself.

use framewalk::internal::Session;
use rayon::prelude::*;

use crate::recorded::{CASES, Case, Outcome, answered, cases, difference, run};
use crate::support::framewalk;

fn translate(language: &str, program: &str) -> Outcome {
    Session::default().translate(&format!("case.{language}"), program)
}

fn run_translation(language: &str, translation: &str) -> Outcome {
    run(if language == "sql" { "py" } else { "sql" }, translation)
}

fn assert_same_tables(cases: &[&Case], may_refuse: bool) {
    let fault = |case: &&Case| match translate(&case.lang, &case.program) {
        Ok(text) => {
            difference(case, &run_translation(&case.lang, &text)).map(|fault| format!("{}: {fault}\n{text}", case.id))
        }
        Err(error) if may_refuse && error.contains("does not support") => None,
        Err(error) => Some(format!("{}: {error}", case.id)),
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
    assert_same_tables(&answered(), true);
}

#[test]
fn translations_read_well() {
    for id in [
        "sql-top-n-per-group",
        "sql-moving-avg-days",
        "py-sessionize",
        "py-top-n-per-group",
        "shape-py-collect",
        "py-funnel",
        "shape-py-cube",
    ] {
        let case = CASES.iter().find(|case| case.id == id).unwrap();
        insta::assert_snapshot!(id, translate(&case.lang, &case.program).unwrap());
    }
}

#[test]
fn a_bare_expression_brings_its_sample_along() {
    let expression = "sum(amount) OVER (PARTITION BY region ORDER BY amount)";
    let translation = translate("sql", expression).unwrap();
    assert!(translation.contains("sales = spark.createDataFrame("), "{translation}");
    let original = framewalk(&["run", "--format", "json", "-e", expression]);
    assert_eq!(run_translation("sql", &translation).unwrap(), original.success());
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
        translate("py", "many = spark.createDataFrame([(n,) for n in range(1001)], 'n int')\nmany.show()").unwrap();
    assert!(text.starts_with("-- `many` has 1001 rows") && text.ends_with("FROM many;\n"), "{text}");
}

#[test]
fn printed_text_stays_inside_its_comment() {
    let program = "print('a\\rSELECT 1; \\\\')\nspark.range(1).show()";
    let text = translate("py", program).unwrap();
    assert_eq!(text.lines().next(), Some(r#"-- Not translated: a print of "a\rSELECT 1; \"."#));
    assert_eq!(run_translation("py", &text).unwrap().lines().count(), 1);
}

#[test]
fn what_has_no_form_is_refused() {
    let refusal = translate("py", "spark.range(1).toDF('${total}').show()").unwrap_err();
    assert!(refusal.contains("does not support writing the name `${total}` in SQL"), "{refusal}");
    let refusal = translate("sql", "CREATE TEMP VIEW nothing AS SELECT 1").unwrap_err();
    assert!(refusal.contains("shows no table"), "{refusal}");
}
