//! What is saved, and what happens when the file cannot be used.

use std::fs;
use std::path::Path;

use super::*;

/// As version 1 is written. Each later framewalk has to open it whole.
const VERSION_1: &str = r#"{
  "version": 1,
  "language": "pyspark",
  "bookmark": {"lesson": "partitions", "page": 1},
  "finished": ["window-or-group-by"],
  "exercises": {
    "lesson/ties/1": {"drafts": {"pyspark": "half = items"}, "passed": false, "missed": true},
    "drill/kiln-average/1": {"drafts": {}, "passed": true, "missed": false}
  },
  "concepts": {"ties": {"right": 4, "wrong": 3, "strength": 2, "due": 259200}},
  "mistakes": {"no-partition": 5}
}"#;

fn at_home(home: &Path, start: Start) -> Screen {
    Screen::new(start, Setting { home: Some(home.to_owned()), ..Setting::default() })
}

fn home_with(progress: &str) -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("progress.json"), progress).unwrap();
    home
}

#[test]
fn the_place_and_an_unfinished_answer_are_there_after_a_kill() {
    let home = tempfile::tempdir().unwrap();
    let mut killed = at_home(home.path(), Start::Learn(Some("ties")));
    killed.turn_to("Exercise:").press("Enter Ctrl-l").write("SELECT half");
    std::mem::forget(killed);
    let mut screen = at_home(home.path(), Start::Workbench(None));
    screen.shows("where you stopped").press("Ctrl-t").shows("go on at page").press("Enter").shows("SELECT half");
}

#[test]
fn version_1_opens_whole() {
    let home = home_with(VERSION_1);
    let mut screen = at_home(home.path(), Start::Learn(None));
    screen.shows("PySpark").shows("1 of 31 done").shows("Partitions go on at page 2");
    screen.click("Ties and").turn_to("Exercise:").shows("half = items");
    screen.press("Ctrl-t").shows("1 of").shows("the next is in 3 days").click("Strengths");
    screen.shows("██···· 4 3 in 3 days").shows("no-partition, 5 times").snapshot("strengths");
}

#[test]
fn two_copies_keep_each_others_work() {
    let home = tempfile::tempdir().unwrap();
    let lessons = ["ties", "order"];
    std::thread::scope(|scope| {
        for (id, mut screen) in lessons.map(|id| (id, at_home(home.path(), Start::Learn(Some(id))))) {
            scope.spawn(move || _ = screen.turn_to("Exercise").press("Enter Ctrl-l").write(&format!("mine in {id}")));
        }
    });
    let saved = fs::read_to_string(home.path().join("progress.json")).unwrap();
    assert!(lessons.iter().all(|id| saved.contains(&format!("\"mine in {id}\""))), "{saved}");
}

#[test]
fn a_damaged_file_is_kept_aside() {
    let home = home_with(&VERSION_1[..100]);
    at_home(home.path(), Start::Learn(None)).shows("The progress file was damaged").shows("0 of 31 done");
    let mut files = fs::read_dir(home.path()).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    assert!(files.any(|text| text == VERSION_1[..100]));
}

#[test]
fn a_newer_file_is_never_overwritten() {
    let newer = r#"{"version": 3, "finished": 7}"#;
    let home = home_with(newer);
    at_home(home.path(), Start::Learn(None)).shows("a newer framewalk wrote").press("T Enter Enter").shows("2 of");
    assert_eq!(fs::read_to_string(home.path().join("progress.json")).unwrap(), newer);
}

#[test]
fn what_could_not_be_saved_is_said_and_saved_later() {
    // Permissions do not stop root, but nobody can write a file where a folder is.
    let home = home_with(VERSION_1);
    let (lock, file) = (home.path().join("progress.lock"), home.path().join("progress.json"));
    fs::create_dir(&lock).unwrap();
    let mut screen = at_home(home.path(), Start::Learn(None));
    screen.shows("1 of 31 done").press("T").shows("Progress is not being saved").shows("use MySQL");
    assert_eq!(fs::read_to_string(&file).unwrap(), VERSION_1);
    fs::remove_dir(lock).unwrap();
    screen.press("Enter");
    let saved = fs::read_to_string(file).unwrap();
    assert!(saved.contains(r#""language": "postgres""#) && saved.contains("half = items"), "{saved}");
}
