//! Handouts. scripts/check_page.py steps through them in a browser.

use std::fs;

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser};

use crate::support::{Output, framewalk};

const RUNNING: &str = "sum(amount) OVER (PARTITION BY region ORDER BY sale_date) AS total";
const MARKUP: &str = "<b>&amp;|*x*`</b>";
const LARGE: &str = "SELECT id, sum(id) OVER (PARTITION BY id < 95 ORDER BY id) AS total FROM range(100)";

/// What the command says, and the file, which held `old` before.
fn attempt(arguments: &[&str], extension: &str) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("handout.{extension}"));
    fs::write(&path, "old").unwrap();
    let output = framewalk(&[&["export", "--output", path.to_str().unwrap()], arguments].concat());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "nothing else is left behind");
    (output, fs::read_to_string(path).unwrap())
}

#[track_caller]
pub fn export(arguments: &[&str], extension: &str) -> String {
    let (output, file) = attempt(arguments, extension);
    output.success();
    file
}

#[track_caller]
fn refusal(arguments: &[&str], extension: &str) -> String {
    let (output, file) = attempt(arguments, extension);
    assert_eq!(file, "old");
    output.refusal()
}

/// The current row's result on each slide of a page's frame stage.
fn results(page: &str) -> Vec<&str> {
    let slides = page.split("class=\"place\">").filter(|slide| slide.starts_with("Frame"));
    slides
        .map(|slide| slide.split("current\"").nth(1).unwrap().split("<b>").nth(1).unwrap().split('<').next().unwrap())
        .collect()
}

#[test]
fn a_page_visits_each_row() {
    let page = export(&["-e", RUNNING], "html");
    // North has 100 and 150 on its first day, and then 150 and 90.
    assert_eq!(results(&page), ["250", "250", "400", "490", "200", "250"]);
    assert_eq!(page.matches("class=\"slide\"").count(), 4 + 6);
}

#[test]
fn a_worksheet_keeps_its_answers_in_the_key() {
    let worksheet = export(&["-e", RUNNING], "md");
    let (questions, key) = worksheet.split_once("# Answer key").unwrap();
    assert!(!questions.contains("490") && key.contains("| 490 |"), "{worksheet}");
    insta::assert_snapshot!(worksheet);
}

#[test]
fn a_later_question_does_not_give_away_an_earlier_one() {
    let query = "SELECT *, lag(total) OVER (ORDER BY id) AS before \
                 FROM (SELECT id, sum(id + 100) OVER (ORDER BY id) AS total FROM range(3))";
    let worksheet = export(&["-e", query], "md");
    let (questions, key) = worksheet.split_once("# Answer key").unwrap();
    assert!(!questions.contains("201") && key.contains("201"), "{worksheet}");
}

#[test]
fn one_row_is_a_still_picture() {
    let picture = export(&["-e", RUNNING, "--row", "0"], "svg");
    assert!(picture.contains("100 + 150 = 250") && !picture.contains("@keyframes"));
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let command = format!("framewalk export -e '{RUNNING}' --chart --output docs/stepper.svg");
    assert!(export(&["-e", RUNNING, "--chart"], "svg") == include_str!("../../docs/stepper.svg"), "run {command}");
}

#[test]
fn cells_names_and_queries_stay_text() {
    let name = MARKUP.replace('`', "``");
    let query = format!(
        "SELECT *, first(x) OVER (PARTITION BY x ORDER BY x) AS `{name}` FROM VALUES ('{MARKUP}'), ('\\u001b[31m') t(x)"
    );
    let arguments = ["-e", &query, "--title", MARKUP];
    for extension in ["html", "svg"] {
        let file = export(&arguments, extension);
        assert!(file.contains(">&lt;b&gt;&amp;amp;|*x*`&lt;/b&gt;<"), "{extension}");
        assert!(!file.contains("<b>&amp;") && !file.contains('\u{1b}'), "{extension}");
    }
    let worksheet = export(&arguments, "md");
    let events = Parser::new_ext(&worksheet, Options::ENABLE_TABLES).collect_vec();
    let html = events.iter().filter(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_)));
    assert_eq!(html.count(), 1, "only the page break is HTML: {worksheet}");
    let texts = pulldown_cmark::TextMergeStream::new(events.into_iter());
    // The heading, and a title and a cell in the question, and a title and two cells in the key.
    assert_eq!(texts.filter(|event| *event == Event::Text(MARKUP.into())).count(), 6, "{worksheet}");
}

#[test]
fn a_large_table_is_refused_with_a_partition_that_fits() {
    for extension in ["html", "svg", "md"] {
        let error = refusal(&["-e", LARGE], extension);
        assert!(error.contains("100 rows") && error.contains("--partition 0"), "{error}");
    }
    assert_eq!(results(&export(&["-e", LARGE, "--partition", "0"], "html")), ["95", "191", "288", "386", "485"]);
    assert_eq!(results(&export(&["-e", LARGE, "--row", "50"], "html")), ["1275"]);
}

#[test]
fn a_refusal_leaves_the_old_file() {
    assert!(refusal(&["-e", "sum(amonut) OVER ()"], "html").contains("amonut"));
    assert!(refusal(&["-e", "sum(1 / (amount - 100)) OVER ()"], "svg").contains("DIVIDE_BY_ZERO"));
    assert!(refusal(&["-e", RUNNING], "pdf").contains(".html"));
    assert!(refusal(&["-e", RUNNING, "--window", "1"], "md").contains("window"));
    assert!(refusal(&["--demo", "skwe"], "html").contains("skew"));
}

#[test]
fn no_rows_and_no_window_still_make_a_handout() {
    for extension in ["html", "svg", "md"] {
        assert!(
            export(&["-e", "SELECT rank() OVER (ORDER BY id) AS place FROM range(0)"], extension).contains("place")
        );
        assert!(export(&["-e", "SELECT 6 * 7 AS answer"], extension).contains("42"));
    }
}

#[test]
fn a_demo_is_exported_without_its_notes() {
    let worksheet = export(&["--demo", "default-frame"], "md");
    assert!(!worksheet.contains("Ask for hands"));
    insta::assert_snapshot!(worksheet);
    let page = export(&["--demo", "default-frame", "--lang", "pyspark"], "html");
    assert!(page.contains("rowsBetween") && !page.contains("Ask for hands"));
}

#[test]
fn each_lesson_and_demo_makes_a_page() {
    for (folder, option) in [("course", "--lesson"), ("demos", "--demo")] {
        let files = fs::read_dir(format!("{}/lessons/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        for name in files.map(|file| file.unwrap().file_name().into_string().unwrap()) {
            let id = name.split_once('-').unwrap().1.trim_end_matches(".md");
            assert!(export(&[option, id], "html").contains("<table>"), "{name}");
        }
    }
}

#[test]
fn a_program_and_a_lesson_are_not_mixed() {
    for arguments in [&["-e", RUNNING, "--lesson", "ties"][..], &["--lesson", "ties", "--row", "1"], &[]] {
        assert_eq!(attempt(arguments, "html").0.status, 2, "{arguments:?}");
    }
}

#[test]
fn a_row_of_two_windows_is_a_still_picture_of_both() {
    let query = "SELECT sum(amount) OVER (ORDER BY sale_date), rank() OVER (ORDER BY amount) FROM sales";
    let picture = export(&["-e", query, "--row", "0"], "svg");
    assert!(
        picture.contains("class=\"slide-1\"") && !picture.contains("@keyframes") && !picture.contains("opacity=\"0\"")
    );
}
