//! Holds the interpreter against what Python and PySpark printed for the programs in `tests/python`.

use crate::support::framewalk;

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
