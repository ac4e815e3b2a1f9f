//! Where a row's frame runs, and why.

use crate::diagnostic::plural;
use crate::engine::window::{Place, range_limit};
use crate::explain::walk::Walk;
use crate::plan::{Bound, Exclusion, FrameUnit};
use crate::value::print;

impl Walk {
    pub(super) fn frame_words(&self, place: &Place) -> String {
        let (spec, frame, whereabouts) = (&self.call.spec, self.bounds(place), self.whereabouts(place));
        if spec.frame.is_whole_partition() {
            let reason = if spec.frame_implied { "With no order, the" } else { "The" };
            return format!(
                "{reason} frame is all of {whereabouts}: {}.{}",
                plural(frame.len(), "row"),
                if frame.len() > 1 { " Each of them has this same frame." } else { "" }
            );
        }
        if spec.frame.has_range_offset() {
            return self.range_words(place);
        }
        if spec.frame.unit == FrameUnit::Groups {
            return self.groups_words(place);
        }
        let by_peers = spec.frame.unit == FrameUnit::Range;
        let (earlier, later) = (place.peers.start..place.position, place.position + 1..place.peers.end);
        let edge = |bound: &Bound, tied: bool, side: &str| match bound.rows() {
            None => format!("the {side} row of {whereabouts}"),
            Some(0) if by_peers && tied => format!("the {side} row that ties with this one"),
            Some(0) => "this row".to_owned(),
            Some(rows) => format!(
                "{} {} this one",
                plural(rows.unsigned_abs() as usize, "row"),
                if rows < 0 { "before" } else { "after" }
            ),
        };
        let (from, to) =
            (edge(&spec.frame.start, !earlier.is_empty(), "first"), edge(&spec.frame.end, !later.is_empty(), "last"));
        let mut words = format!("The frame runs from {from} to {to}.");
        for (bound, peers, side) in [(&spec.frame.start, earlier, "earlier"), (&spec.frame.end, later, "later")] {
            if by_peers && *bound == Bound::CurrentRow && !peers.is_empty() {
                let (comes, has, them) =
                    if peers.len() == 1 { ("comes", "has", "it") } else { ("come", "have", "them") };
                words += &format!(
                    " {} {comes} {side} but {has} the same {}, so RANGE takes {them} in.",
                    self.name_rows(peers),
                    self.order_names()
                );
            }
        }
        let wanted = spec.frame.start.rows().zip(spec.frame.end.rows()).map(|(start, end)| end - start + 1);
        let cut = |bound: &Bound| {
            bound.rows().is_some_and(|rows| {
                !place.position.checked_add_signed(rows as isize).is_some_and(|at| place.partition.contains(&at))
            })
        };
        if wanted.is_some_and(|wanted| wanted <= 0) {
            words += " It ends before it starts, so it is empty.";
        } else if frame.is_empty() {
            words += &format!(" There is no such row in {whereabouts}, so it is empty.");
        } else if cut(&spec.frame.start) || cut(&spec.frame.end) {
            let instead = wanted.map_or(String::new(), |wanted| format!(", not {wanted}"));
            words +=
                &format!(" The edge of {whereabouts} cuts it short: it has {}{instead}.", plural(frame.len(), "row"));
        }
        words
    }

    fn groups_words(&self, place: &Place) -> String {
        let (frame, bounds, whereabouts) = (&self.call.spec.frame, self.bounds(place), self.whereabouts(place));
        let edge = |bound: &Bound, side: &str| match bound.rows() {
            None => format!("the {side} group of {whereabouts}"),
            Some(0) => "this row's group".to_owned(),
            Some(groups) => {
                let side = if groups < 0 { "before" } else { "after" };
                format!("{} {side} this row's", plural(groups.unsigned_abs() as usize, "group"))
            }
        };
        let found = match bounds.len() {
            0 => "That takes in no group, so it is empty".to_owned(),
            rows => format!("It takes each group whole: {}", plural(rows, "row")),
        };
        let (from, to) = (edge(&frame.start, "first"), edge(&frame.end, "last"));
        format!("Rows with the same {} are one group. The frame runs from {from} to {to}. {found}.", self.order_names())
    }

    pub(super) fn excluded_words(&self, place: &Place) -> String {
        let (exclusion, left) = (self.call.spec.frame.exclusion, self.frame(place).len());
        let (bounds, peers) = (self.bounds(place), &place.peers);
        let own = bounds.contains(&place.position);
        let tied = (bounds.start.max(peers.start)..bounds.end.min(peers.end)).len() - usize::from(own);
        let others = format!("{} that {} with", plural(tied, "row"), if tied == 1 { "ties" } else { "tie" });
        let taken = match exclusion {
            Exclusion::NoOthers => return String::new(),
            _ if left == bounds.len() => return format!(" {exclusion} finds nothing there to take out."),
            Exclusion::Group if own && tied > 0 => format!("this row and {others} it"),
            Exclusion::Group | Exclusion::Ties if tied > 0 => format!("{others} this one"),
            _ => "this row".to_owned(),
        };
        format!(" {exclusion} takes out {taken}, which leaves {}.", plural(left, "row"))
    }

    fn range_words(&self, place: &Place) -> String {
        let (spec, frame) = (&self.call.spec, self.bounds(place));
        let ((keys, direction), name) = (&self.input.keys.order[0], self.order_names());
        let (key, rows) = (keys.get(self.layout.row(place.position)), plural(frame.len(), "row"));
        if key.is_null() {
            return format!(
                "This row's {name} is NULL. No distance can be measured from NULL, so an offset reaches only the other NULLs: the frame has {rows}."
            );
        }
        let limit = |bound: &Bound| {
            let limit = range_limit(&key, &keys.ty, bound, direction.descending).ok().filter(|_| bound.is_bounded());
            limit.map(|limit| print::cell(&limit, &keys.ty))
        };
        // Such a bound lies beyond the key's type, or is not one of its values.
        let is_named = |bound: &Bound| !bound.is_bounded() || limit(bound).is_some();
        if !self.dialect().is_spark() && ![&spec.frame.start, &spec.frame.end].into_iter().all(is_named) {
            return format!(
                "This row's {name} is {}. The bounds are measured from that, and take in {rows}.",
                print::cell(&key, &keys.ty)
            );
        }
        let (mut low, mut high) = (limit(&spec.frame.start), limit(&spec.frame.end));
        if direction.descending {
            std::mem::swap(&mut low, &mut high);
        }
        let span = match (low, high) {
            (Some(low), Some(high)) => format!("from {low} to {high}"),
            (Some(low), None) => format!("{low} or above"),
            (_, high) => format!("up to {}", high.unwrap_or_default()),
        };
        let is_null = |position: usize| keys.is_null(self.layout.row(position));
        let found = match frame.len() {
            0 => "There is none, so the frame is empty".to_owned(),
            _ if is_null(frame.start) || is_null(frame.end - 1) => {
                format!("With the NULLs at its unbounded end, that is {rows}")
            }
            _ => format!("That is {rows}"),
        };
        let reversed = if direction.descending { " The order is descending, so PRECEDING means larger." } else { "" };
        let own = print::cell(&key, &keys.ty);
        format!(
            "This row's {name} is {own}, so the frame is each row of {} whose {name} is {span}. {found}.{reversed}",
            self.whereabouts(place)
        )
    }

    pub(super) fn skipped_words(&self, place: &Place) -> String {
        let call = &self.call.call;
        let conditional = call.filter.is_some() || call.name == "count_if";
        match self.skipped_in(self.frame(place)) {
            0 => String::new(),
            1 if conditional => " 1 row does not count.".to_owned(),
            rows if conditional => format!(" {rows} rows do not count."),
            1 => " 1 NULL is skipped.".to_owned(),
            rows => format!(" {rows} NULLs are skipped."),
        }
    }
}
