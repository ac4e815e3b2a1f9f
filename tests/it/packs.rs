//! An instructor's own pack.

use std::fs;
use std::path::PathBuf;

use crate::export::export;
use crate::support::framewalk;

/// A new pack, with a table beside it that is not its own.
struct Started {
    around: tempfile::TempDir,
    folder: String,
}

impl Started {
    fn new() -> Self {
        let around = tempfile::tempdir().unwrap();
        let folder = around.path().join("my course").to_str().unwrap().to_owned();
        framewalk(&["new", &folder]).success();
        fs::write(around.path().join("private.csv"), "word\nconfidential\n").unwrap();
        Self { around, folder }
    }

    fn path(&self, file: &str) -> PathBuf {
        PathBuf::from(&self.folder).join(file)
    }

    #[track_caller]
    fn faults(&self) -> String {
        framewalk(&["check", &self.folder]).refusal()
    }
}

#[test]
fn a_new_pack_works_with_each_command() {
    let pack = Started::new();
    assert_eq!(framewalk(&["check", &pack.folder]).success(), "No faults in 3 files.\n");
    assert!(fs::read_to_string(pack.path("pack.toml")).unwrap().contains("name = \"my-course\""));
    let shelves = [
        ("learn", "--lesson", "distance-so-far"),
        ("drill", "--drill", "ride-before"),
        ("present", "--demo", "longest-ride"),
    ];
    for (command, option, id) in shelves {
        let listed = framewalk(&[command, "list", "--pack", &pack.folder, "--format", "json"]).json_lines();
        assert_eq!(listed.iter().map(|line| &line["id"]).collect::<Vec<_>>(), [id]);
        assert!(export(&[option, id, "--pack", &pack.folder], "md").contains("| Ida |"));
    }
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let pack = Started::new();
    fs::write(pack.path("datasets/rides.csv"), "mine").unwrap();
    assert!(framewalk(&["new", &pack.folder]).refusal().contains("is not empty"));
    assert_eq!(fs::read_to_string(pack.path("datasets/rides.csv")).unwrap(), "mine");
}

#[test]
fn a_fault_is_reported_by_file_and_line() {
    let pack = Started::new();
    fs::write(pack.path("demos/typo.md"), "# Typo\n\n## Page\n\n```sql\nSELECT kms FROM rides\n```\n").unwrap();
    let faults = pack.faults();
    assert!(faults.contains("typo.md:6") && faults.contains("kms"), "{faults}");
}

#[test]
fn a_later_format_is_refused() {
    let pack = Started::new();
    fs::write(pack.path("pack.toml"), "format = 2\nname = \"x\"\ntitle = \"X\"\n").unwrap();
    assert!(pack.faults().contains("format 2"));
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_a_pack() {
    for link in ["datasets/linked.csv", "course/02-linked.md", "pack.toml"] {
        let pack = Started::new();
        fs::remove_file(pack.path(link)).ok();
        std::os::unix::fs::symlink("../private.csv", pack.around.path().join("my course/near")).unwrap();
        std::os::unix::fs::symlink(pack.path("near"), pack.path(link)).unwrap();
        let faults = pack.faults();
        assert!(faults.contains("outside the pack") && !faults.contains("confidential"), "{link}: {faults}");
    }
    let pack = Started::new();
    fs::remove_dir_all(pack.path("datasets")).unwrap();
    std::os::unix::fs::symlink(pack.around.path(), pack.path("datasets")).unwrap();
    assert!(pack.faults().contains("outside the pack"));
}

#[test]
fn a_query_in_a_pack_reads_no_file() {
    let pack = Started::new();
    let private = pack.around.path().join("private.csv").display().to_string().replace('\\', "/");
    let blocks = [
        format!("python show\nspark.read.csv('{private}')"),
        format!("python show\nspark.createDataFrame([(open('{private}').read(),)])"),
        format!("sql show\nSELECT * FROM csv.`{private}`"),
    ];
    for block in blocks {
        fs::write(pack.path("course/02-reads.md"), format!("# Reads\n\n## Page\n\n```{block}\n```\n")).unwrap();
        assert!(pack.faults().contains("02-reads.md:6"), "{block}");
        assert!(!export(&["--lesson", "reads", "--pack", &pack.folder], "html").contains("confidential"), "{block}");
    }
}
