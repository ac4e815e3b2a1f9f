//! `a > 1 & b < 5`, which Python reads as `a > (1 & b) < 5`.

use ruff_python_ast::{self as ast, Expr};

use crate::diagnostic::{Diagnostic, ErrorKind, Language, Span};
use crate::language::lexer::{Lexeme, lexemes};

/// The stretches between the `&` and `|` that stand outside all brackets, each with whether it compares.
fn operands(comparison: &Span) -> Vec<(Span, bool)> {
    let (text, mut operands) = (comparison.text(), Vec::new());
    let (mut depth, mut operand, mut compares) = (0, None::<Span>, false);
    for (range, lexeme) in lexemes(text, Language::PySpark) {
        match &text[range.clone()] {
            _ if matches!(lexeme, Lexeme::Space | Lexeme::Comment) => continue,
            "&" | "|" if depth == 0 => {
                operands.extend(operand.take().map(|operand| (operand, std::mem::take(&mut compares))));
                continue;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" | ">" | "=" if depth == 0 => compares = true,
            _ => {}
        }
        operand = Some(operand.unwrap_or_default().to(&comparison.slice(range)));
    }
    operands.extend(operand.map(|operand| (operand, compares)));
    operands
}

/// The error that Spark would raise later for `a == 1 | b.isNull()`, where the constant meets the `|`.
pub(super) fn constant_as_condition(comparison: &ast::ExprCompare, span: &Span, is_ansi: bool) -> Option<Diagnostic> {
    let mut first = comparison.comparators.first().filter(|_| operands(span).len() > 1)?;
    while let Expr::BinOp(ast::ExprBinOp { left, op: ast::Operator::BitAnd | ast::Operator::BitOr, .. }) = first {
        first = left;
    }
    let is_truth = |text: &str| {
        crate::value::cast::cast(&text.into(), &crate::value::Type::String, &crate::value::Type::Boolean).is_ok()
    };
    let kind = match first {
        _ if std::ptr::eq(first, &comparison.comparators[0]) => return None,
        Expr::NumberLiteral(_) => ErrorKind::TypeMismatch,
        Expr::StringLiteral(text) if is_ansi && !is_truth(text.value.to_str()) => ErrorKind::UnreadableText,
        _ => return None,
    };
    Some(Diagnostic::new("a constant stands where `&` or `|` needs a condition").kind(kind))
}

/// Adds the reason and the mend to the error of a comparison, if `&` or `|` stands loose in it.
pub(super) fn explain(error: Diagnostic, comparison: &Span) -> Diagnostic {
    let operands = operands(comparison);
    if operands.len() < 2 {
        return error;
    }
    let error = error.label("Python works out & and | before a comparison");
    let compared = operands.iter().filter(|(_, compares)| *compares);
    let error = compared.fold(error, |error, (operand, _)| error.mend(operand, format!("({})", operand.text())));
    let mended = error.mended_part(comparison).unwrap_or_default();
    error.help(format!("put each comparison in parentheses: {mended}"))
}
