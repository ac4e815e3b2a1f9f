//! Writes what is on the workbench to a file, as a handout or as a demo.

use std::path::Path;

use itertools::Itertools;

use super::stepper::{Scene, Stepper};
use crate::course::{DemoDraft, Moment, View};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::explain::walk::{Picture, Stage};
use crate::io::atomic_file::AtomicFile;
use crate::ui::console::trace::Selection;
use crate::ui::export::{Handout, Medium, Part, Pick, Tour};

/// How many cells wide a frame map is drawn.
const MAP_WIDTH: usize = 20;

#[derive(Clone, Copy)]
pub(crate) enum Saving {
    Handout,
    Demo,
}

impl Saving {
    pub(crate) fn prompt(self) -> &'static str {
        match self {
            Self::Handout => "Export to (.html .svg .md): ",
            Self::Demo => "Save the demo as: ",
        }
    }

    /// Gives what to tell the user. `warned` is the name that the user has been told exists.
    pub(crate) fn save(
        self,
        stepper: &Stepper,
        moment: Moment,
        folder: &Path,
        name: &str,
        warned: &mut Option<String>,
    ) -> Result<String> {
        let path = &folder.join(name);
        if matches!(self, Self::Demo) && !name.ends_with(".md") {
            return Err(Diagnostic::new("A demo is Markdown, so end its name in .md."));
        }
        let medium = Medium::of_file(Path::new(name))?;
        confirm_replacing(path, name, warned)?;
        match self {
            Self::Handout => {
                let (handout, part) = handout(stepper, &moment.program, medium)?;
                handout.save(medium, path).map(|()| format!("Wrote {part} to {name}."))
            }
            Self::Demo => AtomicFile::write(path, &demo(stepper, moment, path)?)
                .map(|()| format!("Saved. `framewalk present {name}` shows it.")),
        }
    }
}

/// Refuses a file that exists, unless the user has just been told so.
pub(super) fn confirm_replacing(path: &Path, name: &str, warned: &mut Option<String>) -> Result<()> {
    if path.exists() && warned.replace(name.to_owned()).as_deref() != Some(name) {
        return Err(Diagnostic::new(format!("{name} exists. Press Enter again to replace it.")));
    }
    Ok(())
}

/// A picture is of this very step. The other forms take the most that fits, and say what that is.
fn handout(stepper: &Stepper, source: &Span, medium: Medium) -> Result<(Handout, &'static str)> {
    if medium == Medium::Picture {
        let tour = match stepper.scene.as_ref().map_err(Clone::clone)? {
            Scene::Table(table) => Tour::still_table(stepper.step(), table, stepper.row)?,
            Scene::Window(walk, unshuffled) => {
                let twin = stepper.twins.first().filter(|_| stepper.stage == Stage::Frame);
                let picture = Picture {
                    row: Some(stepper.row),
                    revealed: stepper.map,
                    map: if stepper.map || twin.is_some() { MAP_WIDTH } else { 0 },
                    twin,
                    unshuffled: unshuffled.as_deref(),
                    chart: stepper.chart,
                    ..Picture::new(walk, stepper.stage)
                };
                Tour::still(stepper.step(), picture)?
            }
        };
        return Ok((Handout { title: stepper.step().title.clone(), parts: vec![Part::Tour(tour)] }, "this step"));
    }
    let of = |selection| Handout::of_program(source, &stepper.queries, &Pick { selection, ..Pick::default() }, medium);
    let whole = of(Selection::default()).map(|handout| (handout, "the whole walk"));
    let Some(walk) = stepper.walk().filter(|walk| whole.is_err() && walk.height() > 0) else { return whole };
    let ids = stepper.queries.iter().flat_map(|query| query.plan.windows()).map(|(_, call)| call.output.id);
    let window = ids.unique().position(|id| id == walk.call.output.id);
    let partition = Some(walk.layout.place(walk.position(stepper.row)).partition_number);
    of(Selection { window, partition, row: None }).map(|handout| (handout, "this partition's walk")).or_else(|_| {
        of(Selection { window, partition: None, row: Some(stepper.row) }).map(|handout| (handout, "this row's step"))
    })
}

fn demo(stepper: &Stepper, mut moment: Moment, path: &Path) -> Result<String> {
    // A demo is about the last table that its program shows.
    let windows = stepper.queries.last().map(|query| query.plan.windows()).unwrap_or_default();
    let window =
        stepper.walk().and_then(|walk| windows.iter().position(|(_, call)| call.output.id == walk.call.output.id));
    (moment.window, moment.row) = window.map_or((0, 0), |window| (window, stepper.row));
    let views = [
        (window.is_none(), View::End),
        (!stepper.twins.is_empty(), View::Compare),
        (stepper.is_shuffled(), View::Shuffle),
        (stepper.map, View::Map),
        (stepper.chart, View::Chart),
    ];
    let title = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    DemoDraft { title: &title, moment: &moment, view: views.into_iter().find(|(on, _)| *on).map(|(_, view)| view) }
        .markdown()
}
