//! The docs stay true: their links, their commands and the page of functions.

use std::path::{Path, PathBuf};

use crate::support::framewalk;

#[test]
fn the_functions_page_is_the_catalog() {
    let page = include_str!("../../docs/functions.md");
    assert!(framewalk(&["functions"]).success() == page, "run `cargo run -- functions > docs/functions.md`");
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([root.join("README.md")]).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
        // One that ends a piece of code is an example.
        let links = links.filter(|(_, after)| !after.starts_with('`')).map(|(link, _)| link);
        for link in links.filter(|link| !link.contains([' ', ':', '"'])) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let is_it = |line: &str| {
                line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-").replace(['`', ',', '.', '\''], "")
                    == anchor
            };
            assert!(
                anchor.is_empty() || std::fs::read_to_string(target).unwrap().lines().any(is_it),
                "{}: {link}",
                path.display()
            );
        }
    }
}

/// Each page's commands run in order, in a folder that has the files which they name.
#[test]
#[cfg(unix)]
fn each_command_that_is_shown_works() {
    use rayon::prelude::*;

    use crate::terminal::Terminal;

    let run_page = |(_, text): &(PathBuf, String)| {
        let folder = tempfile::tempdir().unwrap();
        let query = "SELECT *, rank() OVER (ORDER BY amount) AS place FROM sales";
        for (name, text) in [("query.sql", query), ("orders.csv", "customer,amount\nAda,5\nBo,7\n")] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        std::fs::write(folder.path().join("orders.xlsx"), include_bytes!("../files/book.xlsx")).unwrap();
        let blocks = text.split("```sh\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines());
        let commands = blocks.filter_map(|line| line.split(" #").next()).filter(|line| line.starts_with("framewalk"));
        let run = |command: &str| {
            // Those that need Spark are only parsed here. The tests in `spark` run their like.
            let needs_spark =
                ["--engine", "--master", "--remote", "--verify"].iter().any(|flag| command.contains(flag));
            let line = command.replace("--rows 10m", "--rows 10k") + if needs_spark { " --help" } else { "" };
            let mut terminal = Terminal::shell(folder.path(), &format!("{line}; echo status $?"));
            terminal.wait(command, |screen| screen.bracketed_paste() || screen.contents().contains("status "));
            terminal.wait(command, |screen| {
                ["status 0", "q quit", "Esc ", "sales>"].iter().any(|end| screen.contents().contains(end))
            });
        };
        commands.map(run).count()
    };
    assert!(pages().par_iter().map(run_page).sum::<usize>() > 25);
}
