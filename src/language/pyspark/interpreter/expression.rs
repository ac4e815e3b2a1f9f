//! Expressions.

use std::sync::Arc;

use itertools::Itertools;
use ruff_python_ast::{self as ast, CmpOp, Expr, UnaryOp};

use super::Machine;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::pyspark::api::column;
use crate::language::pyspark::exception::overflow;
use crate::language::pyspark::object::{Object, Text};
use crate::language::pyspark::stdlib::{arithmetic, compare, format, subscript};
use crate::language::pyspark::{Arg, limits};

use crate::plan::dialect::spark::ANSI_SETTING;

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Object> {
        self.nested(|machine| machine.expression(expr)).map_err(|error| error.at(&self.span(expr)))
    }

    pub(super) fn arg(&mut self, expr: &Expr) -> Result<Arg> {
        Ok(Arg::new(self.eval(expr)?, &self.span(expr)))
    }

    pub(super) fn optional(&mut self, expr: Option<&Expr>) -> Result<Object> {
        expr.map_or(Ok(Object::None), |expr| self.eval(expr))
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Result<bool> {
        self.eval(expr)?.truth().map_err(|error| error.at(&self.span(expr)))
    }

    /// Takes one step, one level further down.
    pub(super) fn nested<T>(&mut self, descend: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        limits::CHAIN.check(self.depth)?;
        self.depth += 1;
        let result = descend(self);
        self.depth -= 1;
        result
    }

    fn expression(&mut self, expr: &Expr) -> Result<Object> {
        match expr {
            Expr::NoneLiteral(_) | Expr::EllipsisLiteral(_) => Ok(Object::None),
            Expr::BooleanLiteral(literal) => Ok(Object::Bool(literal.value)),
            Expr::NumberLiteral(literal) => match &literal.value {
                ast::Number::Int(number) => {
                    let wide = || number.to_string().replace('_', "").parse().ok();
                    number.as_u64().map(i128::from).or_else(wide).map(Object::Int).ok_or_else(overflow)
                }
                ast::Number::Float(number) => Ok(Object::Float(*number)),
                ast::Number::Complex { .. } => Err(Diagnostic::unsupported("complex numbers")),
            },
            Expr::StringLiteral(literal) => {
                let text = Text { value: literal.value.to_str().to_owned(), origin: self.span(expr) };
                self.made(Object::Str(Arc::new(text)))
            }
            Expr::FString(string) => self.f_string(string),
            Expr::Name(name) => self.load(&name.id),
            Expr::Attribute(attribute) => {
                let owner = self.eval(&attribute.value)?;
                let found = self.attribute(&owner, &attribute.attr, &self.span(expr));
                self.made(found.map_err(|error| error.at(&self.span(&attribute.attr)))?)
            }
            Expr::Call(call) => self.call_expression(call),
            Expr::Subscript(item) => self.subscript(item),
            Expr::BinOp(operation) => {
                let (left, right) = (self.arg(&operation.left)?, self.arg(&operation.right)?);
                self.binary(operation.op, &left, &right, &self.span(expr))
            }
            Expr::UnaryOp(operation) => self.unary(operation),
            Expr::BoolOp(operation) => self.short_circuit(operation),
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::If(choice) => {
                let chosen = if self.test(&choice.test)? { &choice.body } else { &choice.orelse };
                self.eval(chosen)
            }
            Expr::Named(named) => {
                let value = self.eval(&named.value)?;
                self.assign(&named.target, value.clone()).map(|()| value)
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            _ => self.collection(expr).and_then(|collection| self.made(collection)),
        }
    }

    fn collection(&mut self, expr: &Expr) -> Result<Object> {
        match expr {
            Expr::List(list) => self.elements(&list.elts).map(Object::list),
            Expr::Tuple(tuple) => self.elements(&tuple.elts).map(Object::tuple),
            Expr::Set(set) => Object::set(self.elements(&set.elts)?),
            Expr::Dict(dict) => {
                let mut pairs = Vec::new();
                for item in &dict.items {
                    match &item.key {
                        Some(key) => pairs.push((self.eval(key)?, self.eval(&item.value)?)),
                        None => {
                            pairs.extend(self.arg(&item.value)?.pairs()?.into_iter().map(|(k, v)| (k.object, v.object)))
                        }
                    }
                    limits::ITEMS.check(pairs.len())?;
                }
                Object::dict(pairs)
            }
            Expr::ListComp(list) => self.comprehension(&list.generators, |m| m.eval(&list.elt)).map(Object::list),
            Expr::SetComp(set) => Object::set(self.comprehension(&set.generators, |m| m.eval(&set.elt))?),
            Expr::Generator(lazy) => self.generator(lazy),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                Object::dict(self.comprehension(generators, |m| Ok((m.eval(key)?, m.eval(value)?)))?)
            }
            Expr::BytesLiteral(_) => Err(Diagnostic::unsupported("bytes")),
            Expr::Yield(_) | Expr::YieldFrom(_) => Err(Diagnostic::unsupported("`yield`").help("return a list")),
            _ => Err(Diagnostic::unsupported("this kind of Python expression")),
        }
    }

    /// The values of `exprs`, with each `*items` spread out.
    pub(super) fn spread(&mut self, exprs: &[Expr]) -> Result<Vec<Arg>> {
        let mut args = Vec::new();
        for expr in exprs {
            match expr {
                Expr::Starred(starred) => {
                    let source = self.arg(&starred.value)?;
                    self.note_set_order(&source.object);
                    args.extend(self.drain(&source)?.into_iter().map(|item| source.part(item)));
                }
                _ => args.push(self.arg(expr)?),
            }
            limits::ITEMS.check(args.len())?;
        }
        self.spend(args.len()).map(|()| args)
    }

    fn elements(&mut self, exprs: &[Expr]) -> Result<Vec<Object>> {
        Ok(self.spread(exprs)?.into_iter().map(|arg| arg.object).collect())
    }

    fn subscript(&mut self, item: &ast::ExprSubscript) -> Result<Object> {
        let (container, span) = (self.arg(&item.value)?, self.span(item));
        let Expr::Slice(slice) = &*item.slice else {
            let key = self.arg(&item.slice)?;
            return self.item(&container, &key, &span);
        };
        let mut bound = |bound: &Option<Box<Expr>>| self.optional(bound.as_deref()).map(|bound| Arg::new(bound, &span));
        let bounds = [bound(&slice.lower)?, bound(&slice.upper)?, bound(&slice.step)?];
        self.spend(container.object.weight() / 8)?;
        self.made(match container.object {
            Object::Column(_) => column::slice(&container, &bounds, &span)?,
            _ => subscript::slice(&container.object, &bounds)?,
        })
    }

    /// `container[key]`.
    pub(super) fn item(&mut self, container: &Arg, key: &Arg, span: &Span) -> Result<Object> {
        match &container.object {
            Object::Frame(plan) => self.frame_item(plan, key, span).and_then(|item| self.made(item)),
            Object::Column(_) => self.made(column::item(container, key, span)?),
            other => {
                self.spend(other.as_text().map_or(0, |text| text.len() / 64))?;
                subscript::load(other, key)
            }
        }
    }

    pub(crate) fn binary(&mut self, operator: ast::Operator, left: &Arg, right: &Arg, span: &Span) -> Result<Object> {
        let result = match (&left.object, &right.object) {
            (Object::Column(_), _) | (_, Object::Column(_)) => column::binary(operator, left, right, span)?,
            (left, right) => arithmetic::binary(operator, left, right)?,
        };
        self.made(result)
    }

    fn unary(&mut self, operation: &ast::ExprUnaryOp) -> Result<Object> {
        let operand = self.arg(&operation.operand)?;
        let result = match (operation.op, &operand.object) {
            (UnaryOp::Not, object) => Object::Bool(!object.truth()?),
            (operator, Object::Column(_)) => column::unary(operator, &operand, &self.span(operation))?,
            (operator, object) => arithmetic::unary(operator, object)?,
        };
        self.made(result)
    }

    fn short_circuit(&mut self, operation: &ast::ExprBoolOp) -> Result<Object> {
        let mut value = Object::None;
        for (at, operand) in operation.values.iter().enumerate() {
            value = self.eval(operand)?;
            if at + 1 == operation.values.len() {
                break;
            }
            if matches!(value, Object::Column(_)) {
                let mut operands =
                    operation.values.iter().map(|operand| format!("({})", self.span(operand).one_line()));
                let symbol = if operation.op.is_or() { " | " } else { " & " };
                let mended = operands.join(symbol);
                let error = column::no_truth().help(format!("write{symbol}for `{}`: {mended}", operation.op));
                return Err(error.mend(&self.span(operation), mended));
            }
            if value.truth()? == operation.op.is_or() {
                break;
            }
        }
        Ok(value)
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) -> Result<Object> {
        let span = self.span(comparison);
        let mut left = self.arg(&comparison.left)?;
        let mut outcome = Object::Bool(true);
        for (operator, operand) in comparison.ops.iter().zip(&comparison.comparators) {
            if matches!(outcome, Object::Column(_)) {
                let error = super::precedence::explain(column::no_truth(), &span);
                return Err(match error.help.is_empty() {
                    true => error
                        .label("Python reads a < b < c as two comparisons with `and`")
                        .help("write (a < b) & (b < c), or use between"),
                    false => error,
                });
            }
            if !outcome.truth()? {
                break;
            }
            let right = self.arg(operand)?;
            outcome = self.compare(*operator, &left, &right, &span)?;
            left = right;
        }
        let is_ansi = || self.host.config(ANSI_SETTING).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        match matches!(outcome, Object::Column(_))
            .then(|| super::precedence::constant_as_condition(comparison, &span, is_ansi()))
        {
            Some(Some(error)) => Err(super::precedence::explain(error, &span)),
            _ => Ok(outcome),
        }
    }

    pub(crate) fn compare(&mut self, operator: CmpOp, left: &Arg, right: &Arg, span: &Span) -> Result<Object> {
        let has_column = [left, right].iter().any(|side| matches!(side.object, Object::Column(_)));
        if has_column && let Some(condition) = column::compare(operator, left, right, span)? {
            return self.made(condition);
        }
        if let (CmpOp::In | CmpOp::NotIn, Object::Iterator(items)) = (operator, &right.object) {
            while let Some(item) = self.advance(items)? {
                if compare::find(&[item], &left.object)?.is_some() {
                    return Ok(Object::Bool(operator == CmpOp::In));
                }
            }
            return Ok(Object::Bool(operator == CmpOp::NotIn));
        }
        if !matches!((operator, &right.object), (CmpOp::In | CmpOp::NotIn, Object::Dict(_) | Object::Set(_))) {
            self.spend(right.object.weight() / 2)?;
        }
        compare::holds(operator, &left.object, &right.object).map(Object::Bool)
    }

    fn f_string(&mut self, string: &ast::ExprFString) -> Result<Object> {
        let mut value = String::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(literal) => value += &literal.value,
                ast::FStringPart::FString(string) => value += &self.interpolate(&string.elements)?,
            }
            limits::TEXT_SIZE.check(value.len())?;
        }
        self.made(Object::Str(Arc::new(Text { value, origin: self.span(string) })))
    }

    fn interpolate(&mut self, elements: &ast::InterpolatedStringElements) -> Result<String> {
        let mut text = String::new();
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(literal) => text += &literal.value,
                ast::InterpolatedStringElement::Interpolation(field) => {
                    let value = self.eval(&field.expression)?;
                    self.note_set_order(&value);
                    let spec = field.format_spec.as_ref().map(|spec| self.interpolate(&spec.elements)).transpose()?;
                    let echoed = field.debug_text.as_ref().map(|debug| debug.as_str());
                    let conversion = field.conversion.to_char().or((echoed.is_some() && spec.is_none()).then_some('r'));
                    text += echoed.unwrap_or_default();
                    text += &format::field(&value, conversion, &spec.unwrap_or_default())?;
                }
            }
            limits::TEXT_SIZE.check(text.len())?;
        }
        Ok(text)
    }
}
