//! The program's own functions: `def` and `lambda`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::statement::Flow;
use super::{Machine, Scope};
use crate::diagnostic::{Result, Span};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::{Args, limits};

#[derive(Clone)]
pub(crate) struct Function {
    pub name: String,
    pub positional: Vec<Parameter>,
    keyword_only: Vec<Parameter>,
    /// The names of `*args` and `**kwargs`.
    rest: Option<String>,
    other_keywords: Option<String>,
    body: Arc<Body>,
    locals: Arc<Locals>,
    pub(super) closure: Option<Arc<Scope>>,
    source: Span,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub name: String,
    default: Option<Object>,
}

enum Body {
    Block(Vec<Stmt>),
    Expression(Box<Expr>),
}

/// The names that belong to a function because it assigns to them, and those that it declares `global`.
#[derive(Default)]
pub(crate) struct Locals {
    pub own: HashSet<String>,
    pub global: HashSet<String>,
    pub nonlocal: HashSet<String>,
    /// They are a class's attributes, which the functions and comprehensions in its body do not see.
    pub of_class: bool,
}

impl Locals {
    pub(crate) fn of_targets<'a>(targets: impl Iterator<Item = &'a Expr>) -> Self {
        let mut locals = Self::default();
        targets.for_each(|target| locals.visit_expr(target));
        locals
    }
}

impl Visitor<'_> for Locals {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(inner) => self.own.extend([inner.name.to_string()]),
            Stmt::ClassDef(inner) => self.own.extend([inner.name.to_string()]),
            Stmt::Global(global) => self.global.extend(global.names.iter().map(ToString::to_string)),
            Stmt::Nonlocal(nonlocal) => self.nonlocal.extend(nonlocal.names.iter().map(ToString::to_string)),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_store() => self.own.extend([name.id.to_string()]),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, expr),
        }
    }

    fn visit_alias(&mut self, alias: &ast::Alias) {
        self.own.insert(super::import::bound_name(alias).to_owned());
    }

    fn visit_except_handler(&mut self, handler: &ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        self.own.extend(clause.name.iter().map(ToString::to_string));
        visitor::walk_except_handler(self, handler);
    }

    /// A comprehension's targets are its own, but a name that `:=` sets in it is not.
    fn visit_comprehension(&mut self, clause: &ast::Comprehension) {
        clause.ifs.iter().for_each(|condition| self.visit_expr(condition));
    }
}

impl Machine<'_> {
    /// The scope whose variables a function or a comprehension that is made here sees.
    pub(super) fn enclosing(&self) -> Option<Arc<Scope>> {
        std::iter::successors(self.scope.clone(), |scope| scope.parent.clone()).find(|scope| !scope.locals.of_class)
    }

    pub(super) fn undecorated(&mut self, definition: &ast::StmtFunctionDef) -> Result<Object> {
        self.spend(definition.range().len().to_usize())?;
        self.function(&definition.name, &definition.parameters, Body::Block(definition.body.to_vec()))
    }

    pub(super) fn define(&mut self, definition: &ast::StmtFunctionDef) -> Result<()> {
        let mut function = self.undecorated(definition)?;
        for decorator in definition.decorator_list.iter().rev() {
            let (wrap, span) = (self.eval(&decorator.expression)?, self.span(decorator));
            function = self.call(&wrap, Args::at(&span).passing([function]))?;
        }
        self.store(&definition.name, function);
        Ok(())
    }

    pub(super) fn lambda(&mut self, lambda: &ast::ExprLambda) -> Result<Object> {
        self.spend(lambda.range().len().to_usize())?;
        let none = ast::Parameters::default();
        self.function("<lambda>", lambda.parameters.as_deref().unwrap_or(&none), Body::Expression(lambda.body.clone()))
    }

    fn function(&mut self, name: &str, parameters: &ast::Parameters, body: Body) -> Result<Object> {
        let mut locals = Locals::default();
        match &body {
            Body::Block(statements) => locals.visit_body(statements),
            Body::Expression(expr) => locals.visit_expr(expr),
        }
        locals.own.extend(parameters.iter().map(|parameter| parameter.name().to_string()));
        locals.own.retain(|name| !locals.nonlocal.contains(name));
        let mut parameter = |written: &ast::ParameterWithDefault| {
            let default = written.default.as_ref().map(|default| self.eval(default)).transpose()?;
            Ok(Parameter { name: written.name().to_string(), default })
        };
        let positional = parameters.posonlyargs.iter().chain(&parameters.args);
        let function = Function {
            name: name.to_owned(),
            positional: positional.map(&mut parameter).collect::<Result<_>>()?,
            keyword_only: parameters.kwonlyargs.iter().map(&mut parameter).collect::<Result<_>>()?,
            rest: parameters.vararg.as_ref().map(|rest| rest.name.to_string()),
            other_keywords: parameters.kwarg.as_ref().map(|rest| rest.name.to_string()),
            body: Arc::new(body),
            locals: Arc::new(locals),
            closure: self.enclosing(),
            source: self.source.clone(),
        };
        self.made(Object::Function(Arc::new(function)))
    }

    pub(super) fn invoke(&mut self, function: &Function, args: Args) -> Result<Object> {
        limits::CALL_DEPTH.check(self.calls)?;
        self.host.check_cancelled()?;
        self.spend(16)?;
        let variables = Shared::new(function.variables(args)?);
        let scope = Scope { variables, locals: function.locals.clone(), parent: function.closure.clone() };
        self.calls += 1;
        let result = self.within(Arc::new(scope), function.source.clone(), |machine| match &*function.body {
            Body::Expression(expr) => machine.eval(expr),
            Body::Block(statements) => {
                machine.block(statements).map(|flow| if let Flow::Return(value) = flow { value } else { Object::None })
            }
        });
        self.calls -= 1;
        result
    }
}

impl Function {
    pub(super) fn defaults(&mut self) -> impl Iterator<Item = &mut Object> {
        self.positional.iter_mut().chain(&mut self.keyword_only).filter_map(|parameter| parameter.default.as_mut())
    }

    /// Each parameter's value in a call with `args`.
    fn variables(&self, mut args: Args) -> Result<HashMap<String, Object>> {
        args.name.clone_from(&self.name);
        let names: Vec<&str> = self.positional.iter().map(|parameter| parameter.name.as_str()).collect();
        let keyword_only: Vec<_> = self.keyword_only.iter().map(|parameter| args.keyword(&parameter.name)).collect();
        let mut variables = HashMap::new();
        if let Some(name) = &self.rest {
            let rest = args.positional.split_off(names.len().min(args.positional.len()));
            variables.insert(name.clone(), Object::tuple(rest.into_iter().map(|arg| arg.object)));
        }
        if let Some(name) = &self.other_keywords {
            let others = args.keywords.extract_if(.., |(keyword, _)| !names.contains(&keyword.as_str()));
            variables.insert(name.clone(), Object::dict(others.map(|(name, arg)| (Object::text(name), arg.object)))?);
        }
        let given = args.slots(&names)?.into_iter().chain(keyword_only);
        for (parameter, arg) in self.positional.iter().chain(&self.keyword_only).zip(given) {
            let value = arg.map(|arg| arg.object).or_else(|| parameter.default.clone());
            variables.insert(parameter.name.clone(), value.ok_or_else(|| args.missing(&parameter.name))?);
        }
        Ok(variables)
    }
}
