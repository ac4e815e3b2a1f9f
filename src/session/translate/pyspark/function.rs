//! Calls as `pyspark.sql.functions` takes them.

use super::{PythonWriter, call};
use crate::diagnostic::Result;
use crate::language::print::pyspark::string;
use crate::plan::catalog::{
    Accepts, AggregateFunction, ArrayFunction, BitFunction, ConditionalFunction, DateFunction, Function, MathFunction,
    PythonArgument, TextFunction, WindowFunction,
};
use crate::plan::{Call, Expr, ExprKind};
use crate::session::translate::rewrite::given_arguments;
use crate::session::translate::sql::counts_rows;
use crate::session::translate::text::Fragment;
use crate::value::{Type, cast};

impl PythonWriter<'_> {
    /// None if only SQL can say it.
    pub(super) fn function(&mut self, own: &Call) -> Result<Option<Fragment>> {
        use {AggregateFunction as Aggregate, DateFunction as Date, TextFunction as Text};
        if own.filter.is_some() || !own.within_group.is_empty() {
            return without_clauses(own).map_or(Ok(None), |plain| self.function(&plain));
        }
        let has_no_defaults =
            matches!(own.function(), Function::Text(Text::LeftPad | Text::RightPad | Text::RegexpExtract));
        let args = if has_no_defaults { &own.args } else { given_arguments(own) };
        let (name, arguments) = match (own.function(), args) {
            (Function::Operator(operator), _) => return self.operator(operator, own),
            (Function::Conditional(ConditionalFunction::If), [when, then, otherwise]) => {
                return Ok(Some(Fragment::atom(self.case(&[(when.clone(), then.clone())], Some(otherwise))?)));
            }
            (
                Function::Text(
                    Text::Like | Text::ILike | Text::RLike | Text::Contains | Text::StartsWith | Text::EndsWith,
                ),
                [text, pattern],
            ) if pattern.literal_value().is_some() && text.written().ty == Type::String => {
                return self.method(own.entry.names[0], args).map(Some);
            }
            (Function::Bit(BitFunction::And), _) => return self.method("bitwiseAND", args).map(Some),
            (Function::Bit(BitFunction::Or), _) => return self.method("bitwiseOR", args).map(Some),
            (Function::Bit(BitFunction::Xor), _) => return self.method("bitwiseXOR", args).map(Some),
            (Function::Bit(BitFunction::Not), _) => ("bitwise_not", self.arguments(args)?),
            (Function::Date(Date::TimeBucket), _) => {
                ("time_bucket", args.iter().map(|arg| Ok(self.column(arg)?.text)).collect::<Result<_>>()?)
            }
            (Function::Map(crate::plan::catalog::MapFunction::Map), _) => ("create_map", self.arguments(args)?),
            (Function::Conditional(ConditionalFunction::Decode), _) => return Ok(None),
            _ if counts_rows(own) => ("count", vec![string("*")]),
            (Function::Aggregate(Aggregate::Count), _) if own.distinct => ("count_distinct", self.arguments(args)?),
            (Function::Aggregate(Aggregate::Sum), _) if own.distinct => ("sum_distinct", self.arguments(args)?),
            (Function::Aggregate(Aggregate::Count), [_, _, ..])
            | (Function::Text(Text::RegexpReplace), [_, _, _, _]) => return Ok(None),
            _ if own.distinct => return Ok(None),
            (Function::Aggregate(Aggregate::First | Aggregate::Last), [value]) if own.skips_nulls() => {
                (own.entry.names[0], vec![self.argument(value)?, "ignorenulls=True".to_owned()])
            }
            (Function::Window(WindowFunction::NthValue), [value, place]) if own.skips_nulls() => {
                ("nth_value", vec![self.argument(value)?, self.operand(place)?.text, "ignoreNulls=True".to_owned()])
            }
            _ if own.skips_nulls() => return Ok(None),
            (Function::Text(Text::Trim | Text::LeftTrim | Text::RightTrim), [characters, text]) => {
                (own.name, vec![self.argument(text)?, self.argument(characters)?])
            }
            (Function::Math(MathFunction::Log), [base, number]) => {
                let Some(base) = self.floats(base.written()) else { return Ok(None) };
                ("log", vec![base, self.argument(number)?])
            }
            (Function::Text(Text::Sha2), _) if ![224, 256, 384, 512].contains(&own.constant(1).int()) => {
                return Ok(None);
            }
            (Function::Text(Text::Substring), [_, _]) => ("substr", self.arguments(args)?),
            (Function::Text(Text::Like | Text::ILike) | Function::Date(Date::Extract), _)
            | (Function::Math(MathFunction::Log), [_]) => (own.name, self.arguments(args)?),
            (Function::Date(function @ (Date::TimestampAdd | Date::TimestampDiff)), [_, rest @ ..]) => {
                let name = if function == Date::TimestampAdd { "timestamp_add" } else { "timestamp_diff" };
                (name, [vec![string(own.constant(0).text())], self.arguments(rest)?].concat())
            }
            _ => {
                let before = self.sql_texts;
                let arguments = (0..args.len()).map(|at| self.parameter(own, at)).collect::<Result<Option<_>>>()?;
                // F.expr cannot see the parameters of a Python lambda.
                let hides_parameters = matches!(own.function(), Function::Lambda(_)) && self.sql_texts > before;
                let Some(arguments) = arguments.filter(|_| !hides_parameters) else { return Ok(None) };
                let sql_only = ["len", "any", "substr"].contains(&own.name);
                (if sql_only { own.entry.names[0] } else { own.name }, arguments)
            }
        };
        Ok(Some(Fragment::atom(call(&format!("F.{name}"), &arguments))))
    }

    /// A literal as a Python float, or as a list of them.
    fn floats(&mut self, literal: &Expr) -> Option<String> {
        let ty = if literal.ty.element().is_some() { Type::array(Type::Double, false) } else { Type::Double };
        let value = cast::cast(literal.literal_value()?, &literal.ty, &ty).ok().filter(|value| !value.is_null())?;
        self.value(&value, &ty)
    }

    /// The argument at this position, if PySpark's function takes it.
    fn parameter(&mut self, own: &Call, at: usize) -> Result<Option<String>> {
        let (arg, function) = (&own.args[at], own.function());
        let Some(param) = own.entry.param(at).filter(|param| param.python != PythonArgument::Name) else {
            return self.argument(arg).map(Some);
        };
        let ty = &arg.written().ty;
        let is_fraction = matches!(function, Function::Aggregate(_)) && param.name == "percentage";
        let is_plain = match param.accepts {
            _ if arg.written().literal_value().is_none_or(|value| value.is_null()) => false,
            Accepts::Text => *ty == Type::String,
            Accepts::Boolean => *ty == Type::Boolean,
            Accepts::Any
                if param.python != PythonArgument::NameOrLiteral && function != TextFunction::FormatNumber.into() =>
            {
                true
            }
            Accepts::Double => ty.is_numeric(),
            _ => ty.is_integer(),
        };
        let value = match arg.literal_value() {
            _ if is_fraction => self.floats(arg),
            Some(value) if is_plain && param.constant => self.value(value, ty),
            _ if is_plain => self.plain_value(arg),
            _ => None,
        };
        Ok(match value {
            None if param.python == PythonArgument::NameOrLiteral => Some(self.argument(arg)?),
            None if takes_columns(function) => Some(self.column(arg)?.text),
            value => value,
        })
    }
}

/// Whether the function takes a `Column` also where a plain value is usual.
fn takes_columns(function: Function) -> bool {
    use {ArrayFunction as Array, TextFunction as Text};
    matches!(
        function,
        Function::Array(
            Array::Contains | Array::Position | Array::ElementAt | Array::Remove | Array::Append | Array::Prepend
        ) | Function::Text(Text::LeftPad | Text::RightPad | Text::Split | Text::Instr | Text::RegexpReplace)
    )
}

/// An equal call without FILTER and WITHIN GROUP, which the API lacks.
fn without_clauses(own: &Call) -> Option<Call> {
    use AggregateFunction::*;
    let Function::Aggregate(function) = own.function() else { return None };
    match (function, &own.args[..], &own.filter, &own.within_group[..]) {
        (PercentileCont, [fraction], None, [key]) if !key.descending => {
            Some(Call::new(Percentile, vec![key.expr.clone(), fraction.clone()]))
        }
        // These skip NULLs, so a NULL does for a row that is filtered out.
        (Sum | Count | Avg | Min | Max | CollectList | CollectSet, [value], Some(filter), []) => {
            let case = ExprKind::Case { branches: vec![(filter.clone(), value.written().clone())], otherwise: None };
            let args = vec![Expr::new(case, value.ty.clone(), true, &value.span)];
            Some(Call { args, filter: None, ..own.clone() })
        }
        _ => None,
    }
}
