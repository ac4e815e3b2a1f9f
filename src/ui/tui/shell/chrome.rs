//! The first and the last line of each screen: the tabs, and the hints.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::app::Tab;
use super::keys::{self, Action, Binding};
use crate::ui::tui::widgets::{Canvas, Target, theme};

/// Where the facts need the room, the program's name goes first, then the other tabs, then the first facts.
pub(crate) fn title(current: Tab, mut facts: Vec<String>, canvas: &mut Canvas, area: &mut Rect) {
    let pieces = |brevity: usize| {
        let name = (brevity == 0).then(|| (Span::styled("framewalk  ", theme::STRONG), None));
        let tabs = Tab::ALL.into_iter().filter(|tab| brevity < 2 || *tab == current).map(|tab| {
            let piece = match tab == current {
                true => Span::styled(format!("[{tab:?}]"), theme::KEY),
                false => Span::styled(format!(" {tab:?} "), theme::FAINT),
            };
            (piece, Some(Target::Action(Action::Tab(tab))))
        });
        let key = (Span::styled(" Ctrl-T", theme::FAINT.italic()), Some(Target::Action(Action::NextTab)));
        name.into_iter().chain(tabs).chain([key]).collect::<Vec<_>>()
    };
    let fits = |brevity: usize, facts: &[String]| {
        let tabs: usize = pieces(brevity).iter().map(|(piece, _)| piece.width()).sum();
        tabs + 2 + facts.join(" · ").width() <= area.width.into()
    };
    let brevity = (0..2).find(|brevity| fits(*brevity, &facts)).unwrap_or(2);
    while !fits(brevity, &facts) && !facts.is_empty() {
        facts.remove(0);
    }
    let mut row = canvas.put(area, Span::styled(facts.join(" · "), theme::FAINT).into_right_aligned_line());
    canvas.put_targets(&mut row, pieces(brevity));
}

/// As many of the keys as fit. The last two, which lead to help and out, always do.
pub(crate) fn hints(keys: &[Binding], canvas: &mut Canvas, mut area: Rect) {
    let idle = |hint: &str| hint.is_empty() || (hint == keys::SCROLLING[0].hint && canvas.drawn.last_scroll == 0);
    let mut hints: Vec<&Binding> = keys.iter().filter(|binding| !idle(binding.hint)).collect();
    let width = |hints: &[&Binding]| hints.iter().map(|key| key.label.width() + key.hint.width() + 3).sum::<usize>();
    while hints.len() > 2 && width(&hints) > usize::from(area.width) + 2 {
        hints.remove(hints.len() - 3);
    }
    let pieces = |binding: &&Binding| {
        let target = binding.actions().last().map(Target::Action);
        let hint = Span::styled(format!(" {}  ", binding.hint), theme::FAINT);
        [(Span::styled(binding.label, theme::KEY), target), (hint, target)]
    };
    canvas.put_targets(&mut area, hints.iter().flat_map(pieces).collect());
}
