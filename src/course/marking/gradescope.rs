//! An autograder for Gradescope, and the results that it hands back.

use std::io::{Cursor, Write};

use itertools::Itertools;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Homework, Student};
use crate::course::page;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::output_folder::Files;

const SETUP: &str = "#!/usr/bin/env bash
set -euo pipefail
root=${AUTOGRADER:-/autograder}
chmod +x \"$root/source/framewalk\"
\"$root/source/framewalk\" --version
";

impl Homework<'_> {
    /// A zip of the pack's `files`, a Linux `binary` of framewalk, and the two scripts.
    pub(crate) fn autograder(&self, files: &Files, binary: &[u8]) -> Result<Vec<u8>> {
        let dialect = self.dialect.map(|dialect| format!(" --dialect {}", dialect.flag())).unwrap_or_default();
        let run = format!(
            "#!/usr/bin/env bash\nset -euo pipefail\nroot=${{AUTOGRADER:-/autograder}}\nmkdir -p \"$root/results\"\n\
             \"$root/source/framewalk\" mark \"$root/source/pack\" \"$root/submission\" --gradescope --seconds {}{dialect} \\\n    \
             --output \"$root/results/results.json\"\n",
            self.limit.as_secs()
        );
        let programs = [("setup.sh", SETUP.as_bytes()), ("run_autograder", run.as_bytes()), ("framewalk", binary)];
        let programs = programs.map(|(name, bytes)| (name.to_owned(), bytes, 0o755));
        let pack = files.iter().map(|(path, bytes)| {
            (format!("pack/{}", path.iter().map(|part| part.display()).join("/")), &bytes[..], 0o644)
        });
        let zipped = || -> zip::result::ZipResult<_> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, bytes, mode) in programs.into_iter().chain(pack) {
                zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)).unix_permissions(mode))?;
                zip.write_all(bytes)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        zipped().map_err(|error| Diagnostic::new(format!("cannot make the archive: {error}")))
    }

    /// Whether the files were found is shown at once. Marks wait, since their feedback has rows of the hidden tables.
    pub(crate) fn gradescope_results(&self, student: &Student) -> Value {
        let found = self.ids().into_iter().zip(&student.marks).map(|(id, mark)| match mark.judged {
            Some(_) => format!("{id}: received"),
            None => format!("{id}: {}", mark.notes.join(", ")),
        });
        let files = json!({"name": "Files", "score": 0.0, "max_score": 0.0, "visibility": "visible",
            "output": found.chain(student.notes.clone()).map(|line| crate::diagnostic::printable(&line)).join("\n")});
        let tests = self.problems.iter().zip(&student.marks).map(|(problem @ (drill, task), mark)| {
            json!({"name": drill.id, "score": mark.score, "max_score": task.terms.points(), "visibility": "after_published",
                "output": page::text(&self.told(*problem, mark))})
        });
        json!({"tests": tests.chain([files]).collect_vec()})
    }
}
