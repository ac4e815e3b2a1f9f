//! Rows on their way into their partitions and their order. Any key ends it.

use std::time::Duration;

use crate::explain::walk::{Stage, Walk};
use crate::ui::tui::widgets::Drawn;

pub(super) const FRAME_TIME: Duration = Duration::from_millis(35);
const FRAMES: u16 = 8;

pub(super) struct Motion {
    /// Each row that was in sight, and its line on the screen then.
    from: Vec<(usize, u16)>,
    frame: u16,
}

impl Motion {
    /// None if the rows in sight keep their order.
    pub(super) fn between(walk: &Walk, [before, after]: [Stage; 2], drawn: &Drawn) -> Option<Self> {
        let lines = || drawn.lines().filter(|(index, _)| *index < walk.height());
        let from = lines().map(|(index, y)| (walk.row_at(before, index), y)).collect();
        lines()
            .any(|(index, _)| walk.row_at(before, index) != walk.row_at(after, index))
            .then_some(Self { from, frame: 1 })
    }

    pub(super) fn next(self) -> Option<Self> {
        Some(Self { frame: self.frame + 1, ..self }).filter(|motion| motion.frame < FRAMES)
    }

    /// Where a row is now that is bound for line `y`.
    pub(super) fn place(&self, row: usize, y: u16) -> u16 {
        let start = self.from.iter().find(|(own, _)| *own == row).map_or(y, |(_, start)| *start);
        (start * (FRAMES - self.frame) + y * self.frame + FRAMES / 2) / FRAMES
    }
}
