//! The files that a class has handed in: `SUBMISSIONS/STUDENT/PROBLEM-ID.sql`, `.py` or `.ipynb`.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result, closest};
use crate::io::{inputs, notebook, unreadable};

/// An unpacked archive adds a folder or two.
const DEPTH: usize = 3;
/// A notebook holds its pictures.
const MOST_BYTES: u64 = 64 << 20;
const NAMED_STRAYS: usize = 10;

/// What one student has handed in.
pub(crate) struct Folder {
    pub name: String,
    /// For each problem, the files that are named after it.
    pub files: Vec<Vec<PathBuf>>,
    pub notes: Vec<String>,
}

/// By name, without what a system or an editor leaves about.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths: Vec<PathBuf> = fs::read_dir(folder)?.map_ok(|entry| entry.path()).try_collect()?;
    let is_litter = |path: &PathBuf| {
        name(path).starts_with('.') || ["__MACOSX", "__pycache__", "Thumbs.db"].contains(&&*name(path))
    };
    Ok(paths.into_iter().filter(|path| !is_litter(path)).sorted().collect())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A link is none, since it could lead to the solutions or to another student's work.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

pub(crate) fn of_class(folder: &Path, ids: &[&str]) -> Result<Vec<Folder>> {
    let layout = "it needs a folder for each student, with PROBLEM-ID.sql, .py or .ipynb in it";
    let students = entries(folder).map_err(|error| unreadable(folder, error).help(layout))?;
    if !students.iter().any(|path| is_folder(path)) {
        return Err(Diagnostic::new(format!("{} has no student's folder", folder.display())).help(layout));
    }
    let student = |path: &PathBuf| match is_folder(path) {
        true => of_student(path, ids),
        false => {
            let notes = vec!["this is not a student's folder".to_owned()];
            Folder { name: name(path), files: vec![Vec::new(); ids.len()], notes }
        }
    };
    Ok(students.iter().map(student).collect())
}

pub(crate) fn of_student(folder: &Path, ids: &[&str]) -> Folder {
    inputs::add(folder);
    let mut own = Folder { name: name(folder), files: vec![Vec::new(); ids.len()], notes: Vec::new() };
    own.collect(folder, ids, DEPTH);
    if own.notes.len() > NAMED_STRAYS {
        let more = own.notes.split_off(NAMED_STRAYS).len();
        own.notes.push(format!("and {more} more"));
    }
    own
}

impl Folder {
    fn collect(&mut self, folder: &Path, ids: &[&str], depth: usize) {
        let paths = entries(folder).unwrap_or_else(|error| {
            self.notes.push(format!("the folder {} cannot be read: {error}", name(folder)));
            Vec::new()
        });
        for path in paths {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            match ids.iter().position(|id| id.eq_ignore_ascii_case(&stem)) {
                _ if is_folder(&path) && depth > 1 => self.collect(&path, ids, depth - 1),
                Some(at) if notebook::is_program_file(&path) => self.files[at].push(path),
                Some(_) => {
                    self.notes.push(format!("{} is not marked, since it is no .sql, .py or .ipynb file", name(&path)))
                }
                None => {
                    let near = closest(&stem, ids.iter().copied()).map(|id| format!(" (the nearest is {id})"));
                    self.notes.push(format!(
                        "{} is not marked, since no problem has that name{}",
                        name(&path),
                        near.unwrap_or_default()
                    ));
                }
            }
        }
    }
}

/// The text to run, or the reason why there is none, which names no folder.
pub(super) fn read(path: &Path) -> Result<String, String> {
    let name = name(path);
    match path.symlink_metadata() {
        Ok(file) if !file.is_file() => Err(format!("{name} is a link or a device, and not a file")),
        Ok(file) if file.len() > MOST_BYTES => Err(format!("{name} has more than {} MiB", MOST_BYTES >> 20)),
        _ => match notebook::read(path) {
            Ok(text) if text.trim().is_empty() => Err(format!("{name} is empty")),
            read => read.map_err(|error| error.message.replace(&path.display().to_string(), &name)),
        },
    }
}
