//! Why counter_diff gave a row its value.

use super::Explanation;
use crate::engine::window::Place;
use crate::engine::window::counter::{self, CounterStep};
use crate::explain::walk::{Walk, cell, label};

impl Walk {
    pub(super) fn explain_counter(&self, place: &Place) -> Explanation {
        let (arguments, column) = (&self.input.arguments, label(&self.call.call.args[0]));
        let reading =
            self.reader.as_ref().and_then(|reader| counter::reading(reader, arguments, &self.layout, place).ok());
        let at = |argument: usize, position: usize| cell(&arguments.values[argument], self.layout.row(position));
        let now = at(0, place.position);
        Explanation::words(match reading {
            Some(CounterStep::Rose(earlier)) => {
                let words = format!(
                    "The last reading before this one is in row {}, and the counter has not fallen since.",
                    self.number(earlier)
                );
                let arithmetic = format!("{now} - {} = {}", at(0, earlier), self.value(place.position));
                return Explanation { arithmetic, ..Explanation::words(words) };
            }
            Some(CounterStep::Fell(earlier)) => format!(
                "{column} fell from {} in row {} to {now}. The counter was reset, so its rise is unknown: NULL.",
                at(0, earlier),
                self.number(earlier)
            ),
            Some(CounterStep::Restarted(earlier)) => format!(
                "The start time moved from {} in row {} to {}. The counter was reset, so its rise is unknown: NULL.",
                at(1, earlier),
                self.number(earlier),
                at(1, place.position)
            ),
            Some(CounterStep::First) => {
                format!("This is the first reading in {}, so there is none to subtract: NULL.", self.whereabouts(place))
            }
            _ => format!("This row's {column} is NULL, so it gives NULL. The next reading passes over it."),
        })
    }
}
