//! What the first release stored, in tests/released, opens whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::*;
use crate::support::framewalk;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn each_entry_of_progress_version_1_opens() {
    let (home, stored) = (tempfile::tempdir().unwrap(), json(&released("progress.json")));
    let file = home.path().join("progress.json");
    let open = |start: Start| {
        fs::write(&file, stored.to_string()).unwrap();
        let mut screen = Screen::new(start, Setting { home: Some(home.path().to_owned()), ..Setting::default() });
        screen.resize(107, 100);
        screen
    };
    let mut screen = open(Start::Learn(None));
    screen.shows("4 of 31 done").shows("go on at page 6");
    assert_eq!(screen.text().matches('✓').count(), 4);
    // Writing the file again drops nothing.
    screen.press("T T T T Ctrl-t").click("Strengths");
    let mut upgraded = stored.clone();
    (upgraded["version"], upgraded["interview"]) = (2.into(), serde_json::Value::Null);
    upgraded["exercises"].as_object_mut().unwrap().values_mut().for_each(|work| work["passed_at"] = 0.into());
    assert_eq!(json(&file), upgraded);
    assert_eq!(screen.text().matches("····").count(), stored["concepts"].as_object().unwrap().len());
    for (key, work) in stored["exercises"].as_object().unwrap() {
        let id = key.split('/').nth(1);
        let mut screen = open(if key.starts_with("drill") { Start::Drill(id) } else { Start::Learn(id) });
        screen.turn_to("your answer ──");
        for (language, draft) in work["drafts"].as_object().unwrap() {
            if language == "pyspark" {
                screen.press("T");
            }
            let squeezed = |text: &str| text.split_whitespace().collect::<String>();
            let shown = squeezed(&screen.text());
            assert!(draft.as_str().unwrap().lines().all(|line| shown.contains(&squeezed(line))), "{}", screen.text());
        }
    }
}

#[test]
fn the_lesson_drill_and_demo_of_pack_format_1_open() {
    let pack = released("pack");
    framewalk(&["check", pack.to_str().unwrap()]).success();
    let open = |start: Start| Screen::new(start, Setting { pack: Some(pack.clone()), ..Setting::default() });
    let mut lesson = open(Start::Learn(Some("distance-so-far")));
    lesson.shows("Ida").press("Enter").write("42").press("Enter").shows("✓ Right").shows("make 42 km");
    lesson.press("Enter").shows("the frame grows").press("Enter").shows("1 of 1 done");
    let answer = "SELECT *, lag(km) OVER (PARTITION BY rider ORDER BY day) AS previous FROM rides";
    open(Start::Drill(Some("ride-before"))).press("!").shows("reads the row before").submit(answer).shows("✓ Right");
    let mut demo = open(Start::Present(Some("longest-ride")));
    for words in ["Each rider's longest ride", "beside Ida's first ride", "frame ends here", "The fix: no order"] {
        (0..20).any(|_| demo.has(words) || demo.press("Right").has(words));
        demo.shows(words);
    }
}

#[test]
fn a_lesson_without_an_exercise_is_not_done_by_turning_its_pages() {
    let setting = Setting { pack: Some(released("pack")), ..Setting::default() };
    let mut screen = Screen::new(Start::Learn(Some("distance-so-far")), setting);
    screen.press("Ctrl-n Ctrl-n Ctrl-n").shows("once you answer a prediction").shows("0 of 1 done");
}
