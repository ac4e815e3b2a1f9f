//! Whose rules a query follows.
//!
//! A *language* is how a query is written, and a *dialect* is what it means: which functions there are, their result
//! types, the casts, where NULLs sort, what a column is called. Analysis asks the dialect, and writes each answer into
//! the plan. So the engine and the walk never ask.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, closest};
use crate::plan::catalog::{Accepts, Entry};
use crate::plan::{CastMode, Casting, Expr, ExprKind, OnFault};
use crate::value::Type;

/// Declares entries, family by family.
///
/// ```text
/// Enum in Family;
/// /// The line of help.
/// Variant "name" | "other_name" (parameter: PARAM, ...) -> typing_rule, Nulls [spelt spelling];
/// ```
macro_rules! entries {
    ($($enum:ident in $family:ident; $(
        #[doc = $summary:literal]
        $variant:ident $($name:literal)|+ ($($parameter:ident: $param:expr),*) -> $rule:path
            $(, $nulls:ident)? $([spelt $spelling:expr])?;
    )*)+) => {
        pub(super) static ENTRIES: &[crate::plan::catalog::Entry] = &[$($(crate::plan::catalog::Entry {
            function: crate::plan::catalog::Function::$family($enum::$variant),
            names: &[$($name),+],
            params: &[$($param.named(stringify!($parameter))),*],
            typing: $rule,
            nulls: entries!(@either $(crate::plan::catalog::Nulls::$nulls,)? crate::plan::catalog::Nulls::Strict),
            spelling: entries!(@either $(Some($spelling),)? None),
            summary: $summary.trim_ascii(),
        },)*)+];
    };
    (@either $first:expr $(, $second:expr)?) => { $first };
}

pub(crate) mod mysql;
pub(crate) mod postgres;
mod rules;
pub(crate) mod spark;
mod typings;

pub(crate) use rules::{Dependence, HavingScope, Rules};

pub(crate) trait Dialect: Sync {
    fn rules(&self) -> &'static Rules;

    /// The error for a name that is no function here.
    fn unknown_function(&self, name: &str) -> Diagnostic;

    /// The type to which an argument is cast for a parameter, or None if it is refused.
    fn argument_type(&self, accepts: Accepts, given: &Type) -> Option<Type>;

    fn meet(&self, meeting: Meeting, a: &Type, b: &Type) -> Option<Type>;

    /// What a value of this type is as a column, once nothing else can decide that: a quoted literal is then text.
    fn resolved_type(&self, ty: &Type) -> Type;

    /// The type here of a column that a file or another dialect has made.
    fn native_type(&self, ty: &Type) -> Type;

    fn type_name(&self, ty: &Type) -> String;

    /// Whether INSERT takes a `from` for a column of type `to`.
    fn assignable(&self, from: &Type, to: &Type) -> bool;

    fn has_cast(&self, from: &Type, to: &Type, mode: CastMode) -> bool;

    /// Whether a schema says that the cast can turn a value into NULL.
    fn cast_adds_nulls(&self, _from: &Type, _to: &Type) -> bool {
        true
    }

    /// Whether a clause such as WHERE takes a value of this type for a condition.
    fn is_condition(&self, ty: &Type, clause: &str) -> bool;

    /// The types in which a RANGE frame measures this offset along this key, or None if it cannot.
    fn range_types(&self, key: &Type, offset: &Expr) -> Option<(Type, Type)>;

    fn on_fault(&self) -> OnFault;

    /// The name of an item of a select list that has no alias.
    fn column_name(&self, expr: &Expr) -> String;
}

/// The dialect under its default settings.
pub(crate) fn named(name: DialectName) -> &'static dyn Dialect {
    name.pick(spark::SPARK, postgres::POSTGRES, mysql::MYSQL)
}

impl DialectName {
    pub(crate) fn rules(self) -> &'static Rules {
        named(self).rules()
    }
}

/// The error in full, with a note of what the real engine calls it.
pub(crate) fn render(error: &Diagnostic, colour: bool) -> String {
    let dialect = error.span.dialect;
    let class = error.kind.and_then(dialect.rules().error_class).filter(|_| !error.unsupported);
    let note = |error: Diagnostic, class| {
        error.note(format!("{dialect} reports this as {}{class}", dialect.pick("", "SQLSTATE ", "error ")))
    };
    class.iter().fold(error.clone(), note).render(colour)
}

/// The error for a function that the catalog lacks. The engine has those in `real_names`, and `foreign` says how it does
/// the work of other engines' functions.
fn unknown_function(dialect: DialectName, name: &str, real_names: &str, foreign: &[(&str, &str)]) -> Diagnostic {
    let (lower, list) = (name.to_lowercase(), format!("`framewalk functions --dialect {}`", dialect.flag()));
    if real_names.split_whitespace().any(|known| known == lower) && dialect.rules().function(&lower).is_none() {
        return Diagnostic::unsupported(format!("the function `{lower}`"))
            .help(format!("{list} lists what it supports"));
    }
    let help = match foreign.iter().find(|(names, _)| names.split(' ').contains(&lower.as_str())) {
        Some((_, own)) => format!("that is another database's; in {dialect} write {own}"),
        None => closest(name, dialect.rules().function_names())
            .map_or(format!("{list} lists the functions"), |known| format!("did you mean `{known}`?")),
    };
    Diagnostic::new(format!("{dialect} has no function `{name}`")).help(help).kind(ErrorKind::UnknownFunction)
}

/// Why values of two types are brought to one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meeting {
    /// To stand in one column of VALUES, for which Spark converts no text.
    Wider,
    /// To be the results of one CASE, coalesce or UNION.
    Common,
    /// To be compared.
    Comparable,
    /// To be elements of one array, for which Spark widens no decimal either.
    Tightest,
}

impl dyn Dialect {
    pub(crate) fn name(&self) -> DialectName {
        self.rules().name
    }

    pub(crate) fn function(&self, name: &str) -> Option<(&'static Entry, &'static str)> {
        self.rules().function(name)
    }

    pub(crate) fn casting(&self) -> Casting {
        Casting { notation: self.rules().notation, on_fault: self.on_fault() }
    }

    /// `expr` with the cast that the type rules add, if its type differs.
    pub(crate) fn cast(&self, expr: Expr, to: &Type) -> Expr {
        if expr.ty == *to {
            return expr;
        }
        if let Some(texts) = self.with_branches_as_text(&expr, to) {
            return texts;
        }
        let (nullable, span) = (expr.nullable || self.cast_adds_nulls(&expr.ty, to), expr.span.clone());
        Expr::new(ExprKind::Cast(expr, CastMode::Implicit, self.casting()), to.clone(), nullable, &span)
    }

    /// MySQL makes a text of the decimal that IF or CASE has picked, with that branch's own digits.
    pub(crate) fn with_branches_as_text(&self, expr: &Expr, to: &Type) -> Option<Expr> {
        (self.name() == DialectName::MySql && expr.ty.is_fractional() && to.is_text()).then_some(())?;
        let mut kind = ExprKind::clone(&expr.kind);
        let branches: Vec<&mut Expr> = match &mut kind {
            ExprKind::Case { branches, otherwise } => {
                branches.iter_mut().map(|(_, then)| then).chain(otherwise).collect()
            }
            ExprKind::Call(call) if call.name == "if" => call.args[1..].iter_mut().collect(),
            _ => return None,
        };
        branches.into_iter().for_each(|branch| *branch = self.cast(branch.written().clone(), to));
        Some(Expr::new(kind, to.clone(), expr.nullable, &expr.span))
    }

    /// Casts all of `exprs` to the type in which they meet. `what` names them in the error.
    pub(crate) fn unify<'a>(
        &self,
        exprs: impl IntoIterator<Item = &'a mut Expr>,
        meeting: Meeting,
        what: &str,
    ) -> Result<Type> {
        let exprs: Vec<&mut Expr> = exprs.into_iter().collect();
        // Where text wins, it does so from any place in the list.
        let text_wins = self.meet(meeting, &Type::String, &Type::Int) == Some(Type::String);
        let has_text = exprs.iter().any(|expr| expr.ty == Type::String);
        let mut ty = if text_wins && has_text { Type::String } else { Type::Void };
        for expr in &exprs {
            ty = self.meet(meeting, &ty, &expr.ty).ok_or_else(|| {
                let [so_far, own] = [&ty, &expr.ty].map(|ty| self.type_name(ty));
                Diagnostic::new(format!("{what} cannot mix {so_far} and {own}"))
                    .at(&expr.span)
                    .label(format!("this is {own}"))
                    .help("cast one side, so that both have the same type")
                    .kind(ErrorKind::TypeMismatch)
            })?;
        }
        let ty = self.resolved_type(&ty);
        for expr in exprs {
            *expr = self.cast(expr.clone(), &ty);
        }
        Ok(ty)
    }
}
