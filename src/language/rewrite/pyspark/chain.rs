//! Finds the `Window...` chain that a call uses, through the variables that hold it.

use crate::language::lexer::is_identifier;
use crate::language::rewrite::text::{ClauseKind, Piece};

/// How many variables may lie between a call and `Window`.
const MAX_VARIABLES: usize = 16;

/// `base.orderBy("day").rowsBetween(-1, 0)`.
pub(crate) struct Chain<'t> {
    /// What the methods are called on: `Window`, a variable, or any other expression.
    pub root: Piece<'t>,
    pub links: Vec<Link<'t>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Link<'t> {
    pub kind: ClauseKind,
    /// From the dot to the closing parenthesis.
    pub whole: Piece<'t>,
    pub arguments: Piece<'t>,
}

impl<'t> Chain<'t> {
    pub(crate) fn read(piece: Piece<'t>) -> Option<Self> {
        let mut parts = piece.parts();
        if let [group] = parts[..]
            && let Some(inside) = group.inside()
        {
            return Self::read(inside);
        }
        let mut links = Vec::new();
        while let [_, .., dot, method, group] = parts[..] {
            let kind = match method.text() {
                "partitionBy" => ClauseKind::Partition,
                "orderBy" => ClauseKind::Order,
                "rowsBetween" | "rangeBetween" => ClauseKind::Frame,
                _ => break,
            };
            links.insert(0, Link { kind, whole: piece.at(dot.start..group.end), arguments: group.inside()? });
            parts.truncate(parts.len() - 3);
        }
        // A method added to `a if c else b` would apply to `b` alone.
        let root = Piece::joined(&parts).filter(|_| !parts.iter().any(|part| part.is("if") || part.is("or")))?;
        Some(Self { root, links })
    }

    pub(crate) fn end(&self) -> usize {
        self.links.last().map_or(self.root.end, |link| link.whole.end)
    }

    /// The chain that was last assigned to the root, if that is a variable.
    pub(crate) fn definition(&self) -> Option<Self> {
        let name = Some(self.root.text()).filter(|name| is_identifier(name))?;
        let parts = self.root.everything().parts();
        let breaks = |a: &Piece, b: &Piece| {
            let gap = a.at(a.end..b.start).text();
            a.is(";") || b.is(";") || (gap.contains('\n') && !gap.trim_start().starts_with('\\'))
        };
        let earlier = parts.chunk_by(|a, b| !breaks(a, b)).filter(|line| line[line.len() - 1].end <= self.root.start);
        let mut assigned = earlier.filter_map(|statement| match statement {
            [target, sign, value @ ..] if target.is(name) && sign.is("=") => Piece::joined(value),
            _ => None,
        });
        Self::read(assigned.next_back()?)
    }

    /// The links that the root brings with it, earliest first. None if the text does not show them.
    pub(crate) fn inherited(&self, window: &str) -> Option<Vec<Link<'t>>> {
        let (mut links, mut root) = (Vec::new(), self.root);
        for _ in 0..MAX_VARIABLES {
            if root.text().trim_end_matches("()") == window {
                return Some(links);
            }
            let definition = Self { root, links: Vec::new() }.definition()?;
            links.splice(0..0, definition.links);
            root = definition.root;
        }
        None
    }
}
