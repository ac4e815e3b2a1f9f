//! `site` and `sheet`, and what a lesson may hold beside words and queries. scripts/check_page.py has the browser's part.

use std::fs;

use crate::homework::{PACK, put, text};
use crate::support::framewalk;

const LESSON: &str = "# Extras

See [the manual](https://example.org/a?b=1&c=2), [a problem](../drills/ride-before.md) and [this](javascript:alert(1)).

![A <frame>](../images/frame.png) ![Gone](missing.png) ![Outside](../../outside.png)

| Function | Ties |
|---|---|
| `rank` | share a number |
";

#[test]
fn a_site_has_each_page_in_each_form_with_its_links_images_and_tables() {
    let folder = tempfile::tempdir().unwrap();
    let (pack, site) = (folder.path().join("pack"), folder.path().join("site"));
    framewalk(&["new", text(&pack)]).success();
    put(&pack.join("course/02-extras.md"), LESSON);
    put(&pack.join("images/frame.png"), "abc");
    put(&folder.path().join("outside.png"), "xyz");
    framewalk(&["site", text(&pack), "--output", text(&site)]).success();
    let page = fs::read_to_string(site.join("mysql/course/extras.html")).unwrap();
    for part in [
        "href=\"https://example.org/a?b=1&amp;c=2\"",
        "href=\"../drills/ride-before.html\"",
        "href=\"../../pyspark/course/extras.html\"",
        "<img src=\"data:image/png;base64,YWJj\" alt=\"A &lt;frame&gt;\">",
        "[Image missing.png: Gone]",
        "[Image ../../outside.png: Outside]",
        "<td>share a number</td>",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("href=\"javascript"));
    assert!(fs::read_to_string(site.join("index.html")).unwrap().contains("href=\"sql/demos/longest-ride.html\""));
    let printed = framewalk(&["learn", "show", "extras", "--pack", text(&pack)]).success();
    assert!(printed.contains("the manual (https://example.org") && printed.contains("share a number"), "{printed}");
    assert!(framewalk(&["check", text(&pack), "extras"]).stderr.contains("has no image `missing.png`"));

    let edition = folder.path().join("edition");
    framewalk(&["assign", text(&pack), "--only", "extras", "--output", text(&edition)]).success();
    assert_eq!(fs::read(edition.join("images/frame.png")).unwrap(), b"abc");
}

#[test]
fn a_sheet_keeps_its_key_apart() {
    let folder = tempfile::tempdir().unwrap();
    let (sheet, key) = (folder.path().join("sheet.md"), folder.path().join("key.html"));
    framewalk(&["sheet", PACK, "--output", text(&sheet), "--key", text(&key)]).success();
    let questions = fs::read_to_string(&sheet).unwrap();
    assert!(questions.contains("3. Shares (share)") && !questions.contains("OVER") && !questions.contains("SECRET"));
    assert!(fs::read_to_string(&key).unwrap().contains("the frame grows"));
    framewalk(&["sheet", PACK, "--output", text(&sheet), "--key", text(&sheet)]).refusal();
    assert_eq!(fs::read_to_string(&sheet).unwrap(), questions);
}

#[test]
fn a_notebook_of_exercises_runs_and_can_be_handed_in() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("balance.ipynb");
    let answer = "SELECT account, day, sum(amount) OVER (PARTITION BY account ORDER BY day) AS b";
    for form in ["sql", "pyspark", "postgres", "mysql"] {
        framewalk(&["sheet", PACK, "--only", "balance", "--lang", form, "--output", text(&path)]).success();
        assert!(framewalk(&["run", text(&path)]).success().contains("2026-01-05"), "{form}");
        let written = fs::read_to_string(&path).unwrap().replace("SELECT *", answer);
        put(&path, written.replace("result = payments", &format!("result = spark.sql('{answer} FROM payments')")));
        framewalk(&["drill", "grade", "balance", "--pack", PACK, text(&path)]).success();
    }
}

#[test]
fn the_lecture_takes_90_minutes_and_can_be_made_ones_own() {
    let folder = tempfile::tempdir().unwrap();
    framewalk(&["new", text(folder.path()), "--lecture"]).success();
    let script = framewalk(&["present", "notes", "lecture", "--pack", text(folder.path())]).success();
    assert!(script.contains("- Minute 0: ") && script.contains("- Minute 90: Homework"), "{script}");
}
