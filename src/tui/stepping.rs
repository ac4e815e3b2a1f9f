//! What the keys do while the workbench is stepping.

use super::editor::Editor;
use super::keys::Action;
use super::stepper::Stepper;
use super::view::Drawn;
use super::workbench::{Mode, Question, Role, Workbench};
use crate::diagnostic::{Diagnostic, Result};
use crate::walk::Stage;
use crate::window::Ties;

/// The time between steps at each speed of play, in milliseconds.
pub(crate) const PACES: [u64; 6] = [4000, 2500, 1500, 800, 400, 120];

impl Workbench {
    pub(super) fn act_stepping(&mut self, action: Action, drawn: &Drawn) -> Result<()> {
        let was_playing = std::mem::take(&mut self.playing);
        match action {
            Action::Edit => {
                self.remember();
                self.mode = Mode::Editing;
            }
            Action::Tables => {
                self.mode = Mode::Choosing(
                    self.session.table_names().iter().position(|name| name == self.session.current()).unwrap_or(0),
                )
            }
            Action::GoTo => self.mode = Mode::Answering(Question::GoTo, Box::new(Editor::new(""))),
            Action::Back if self.cancel_run() => {}
            Action::Undo => self.undo()?,
            Action::Speed(by) => {
                (self.speed, self.playing) = (self.speed.saturating_add_signed(by).min(PACES.len() - 1), was_playing);
                self.notice = format!(
                    "Speed {} of {}: a step every {} s.",
                    self.speed + 1,
                    PACES.len(),
                    PACES[self.speed] as f64 / 1000.0
                );
            }
            Action::Play if was_playing => {}
            Action::Play => {
                let stepper = self.stepper_mut()?;
                if !stepper.forwards() {
                    stepper.go_to_step(0);
                    (stepper.stage, stepper.row) = (Stage::Input, 0);
                }
                self.playing = true;
            }
            _ => return self.navigate(action, drawn.hidden_columns),
        }
        Ok(())
    }

    /// Whether Esc has something to stop here, before it would leave.
    pub(super) fn has_something_on(&self) -> bool {
        let on = |stepper: &Stepper| !stepper.twins.is_empty() || stepper.is_shuffled() || stepper.map;
        self.playing || self.stepper.as_ref().is_some_and(on)
    }

    pub(super) fn stepper_mut(&mut self) -> Result<&mut Stepper> {
        self.finish_run();
        self.stepper.as_mut().ok_or_else(|| Diagnostic::new("Nothing has run yet. Press e to edit the text."))
    }

    fn navigate(&mut self, action: Action, hidden_columns: usize) -> Result<()> {
        let at_the_end = match self.role {
            Role::Own => "Press e to try another window, or t for another table.",
            Role::Visit => "Esc goes back.",
            Role::Page => "Enter goes on.",
        };
        let stepper = self.stepper_mut()?;
        match action {
            Action::Right if !stepper.forwards() => self.notice = format!("That was the last step. {at_the_end}"),
            Action::Right => {}
            Action::Left => stepper.backwards(),
            Action::Up => stepper.go_to_index(stepper.index().saturating_sub(1)),
            Action::Down => stepper.go_to_index(stepper.index() + 1),
            Action::PageUp => stepper.go_to_partition(-1),
            Action::PageDown => stepper.go_to_partition(1),
            Action::Home => stepper.go_to_index(0),
            Action::End => stepper.go_to_index(usize::MAX),
            Action::Stage(stage) => {
                if stepper.walk().is_none() {
                    stepper.go_to_window(1);
                }
                stepper.stage = stage;
            }
            Action::Step(by) => stepper.go_to_step(stepper.at.saturating_add_signed(by)),
            Action::Window(by) => stepper.go_to_window(by),
            Action::Scroll(by) if by < 0 || hidden_columns > 0 => {
                stepper.scroll = stepper.scroll.saturating_add_signed(by)
            }
            Action::Scroll(_) => {}
            Action::Back if !stepper.twins.is_empty() => stepper.twins.clear(),
            Action::Back if stepper.is_shuffled() => stepper.deal(Ties::InputOrder),
            Action::Back => stepper.map = false,
            _ => return self.use_tool(action),
        }
        Ok(())
    }
}
