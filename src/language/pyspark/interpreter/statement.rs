//! Statements.

use ruff_python_ast::{self as ast, Expr, IpyEscapeKind, Operator, Stmt};

use super::Machine;
use crate::diagnostic::exception::ExceptionKind::{AssertionError, RuntimeError, SyntaxError};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{self, misuse, raise, value_error};
use crate::language::pyspark::stdlib::subscript;
use crate::language::pyspark::{Arg, Object};

/// How many discarded DataFrames are remembered for the sake of a later error.
const REMEMBERED: usize = 20;

/// Where a statement sends the program next.
pub(crate) enum Flow {
    Next,
    Break,
    Continue,
    Return(Object),
}

impl Machine<'_> {
    pub(super) fn top_level(&mut self, statements: &[Stmt]) -> Result<()> {
        for statement in statements {
            let flow = self.block(std::slice::from_ref(statement));
            if !matches!(flow.or_else(|error| self.skip_aside(statement, error).map(|()| Flow::Next))?, Flow::Next) {
                return Err(raise(SyntaxError, "`return`, `break` or `continue` outside a function or a loop")
                    .at(&self.span(statement))
                    .help("indent it under its `def`, `for` or `while`"));
            }
        }
        Ok(())
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Result<Flow> {
        for statement in statements {
            let flow = self.nested(|machine| machine.statement(statement));
            match flow.map_err(|error| error.at(&self.span(statement)))? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        match statement {
            Stmt::Expr(statement) => {
                if let Object::Frame(plan) = self.eval(&statement.value)? {
                    self.discarded.drain(..self.discarded.len().saturating_sub(REMEMBERED));
                    self.discarded.push((plan, self.span(statement)));
                }
            }
            Stmt::Assign(assign) => {
                let value = self.eval(&assign.value)?;
                assign.targets.iter().try_for_each(|target| self.assign(target, value.clone()))?;
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.eval(value)?;
                self.assign(target, value)?;
            }
            Stmt::AugAssign(assign) => self.update(assign)?,
            Stmt::Delete(delete) => delete.targets.iter().try_for_each(|target| self.delete(target))?,
            Stmt::If(branches) => return self.branch(branches),
            Stmt::For(repeat) if !repeat.is_async => return self.for_loop(repeat),
            Stmt::While(repeat) => {
                return self.repeat(&repeat.body, &repeat.orelse, |machine| machine.test(&repeat.test));
            }
            Stmt::Try(attempt) if !attempt.is_star => return self.attempt(attempt),
            Stmt::With(with) => return self.with(with),
            Stmt::FunctionDef(definition) if !definition.is_async => self.define(definition)?,
            Stmt::Return(exit) => return Ok(Flow::Return(self.optional(exit.value.as_deref())?)),
            Stmt::Raise(throw) => return Err(self.thrown(throw.exc.as_deref())?),
            // A submission's checks are about its own rows, which have given way to the task's.
            Stmt::Assert(_) if !self.host.given().is_empty() => {}
            Stmt::Assert(assertion) => {
                if !self.test(&assertion.test)? {
                    let message = assertion.msg.as_ref().map(|message| self.eval(message)?.str()).transpose()?;
                    return Err(raise(AssertionError, message.unwrap_or_default()));
                }
            }
            Stmt::Import(import) => self.import(import)?,
            Stmt::ImportFrom(import) => self.import_from(import)?,
            Stmt::Break(_) => return Ok(Flow::Break),
            Stmt::Continue(_) => return Ok(Flow::Continue),
            Stmt::Pass(_) | Stmt::AnnAssign(_) | Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::IpyEscapeCommand(line) => self.skip_notebook_line(line)?,
            Stmt::ClassDef(class) => self.define_class(class)?,
            _ => {
                let keyword = self.span(statement).text().split_whitespace().next().map(str::to_owned);
                return Err(Diagnostic::unsupported(format!("this `{}` statement", keyword.unwrap_or_default())));
            }
        }
        Ok(Flow::Next)
    }

    fn skip_notebook_line(&mut self, line: &ast::StmtIpyEscapeCommand) -> Result<()> {
        use IpyEscapeKind::{Magic, Magic2, ShCap, Shell};
        if !matches!(line.kind, Magic | Magic2 | Shell | ShCap) {
            return Err(raise(SyntaxError, "this line is not Python")
                .help("if it goes on from the line before, put the whole statement in parentheses"));
        }
        self.host.note(&format!("skipped the notebook line `{}`", self.span(line).one_line()));
        Ok(())
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Object) -> Result<()> {
        match target {
            Expr::Name(name) => self.store(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.note_set_order(&value);
                let values = self.drain(&Arg::new(value, &self.span(target)))?;
                self.unpack(elts, values)?;
            }
            Expr::Starred(rest) => self.assign(&rest.value, value)?,
            Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                let (container, key) = (self.eval(&item.value)?, self.arg(&item.slice)?);
                self.spend(4 + key.object.weight())?;
                subscript::store(&container, &key, Some(value))?;
            }
            Expr::Attribute(attribute) if let Object::Instance(owner) = self.eval(&attribute.value)? => {
                owner.set(&attribute.attr, value)?;
            }
            _ => {
                return Err(Diagnostic::unsupported("assignment to an attribute or a slice")
                    .help("to change a DataFrame, assign a new one: df = df.withColumn(...), or df = df.toDF(...)"));
            }
        }
        Ok(())
    }

    fn unpack(&mut self, targets: &[Expr], mut values: Vec<Object>) -> Result<()> {
        let star = targets.iter().position(Expr::is_starred_expr);
        if let Some((at, spare)) = star.zip((values.len() + 1).checked_sub(targets.len())) {
            let rest = Object::list(values.drain(at..at + spare));
            values.insert(at, self.made(rest)?);
        }
        if values.len() != targets.len() {
            return Err(value_error(format!("cannot unpack {} values into {} names", values.len(), targets.len()))
                .help("give one name for each value"));
        }
        targets.iter().zip(values).try_for_each(|(target, value)| self.assign(target, value))
    }

    /// `target += value`. What the target is a part of is evaluated once.
    fn update(&mut self, assign: &ast::StmtAugAssign) -> Result<()> {
        let span = self.span(&*assign.target);
        match &*assign.target {
            Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                let (container, key) = (self.arg(&item.value)?, self.arg(&item.slice)?);
                let old = self.item(&container, &key, &span)?;
                let new = self.updated(Arg::new(old, &span), assign)?;
                subscript::store(&container.object, &key, Some(new))
            }
            Expr::Attribute(attribute) if let Object::Instance(owner) = self.eval(&attribute.value)? => {
                let old = self.instance_attribute(&owner, &attribute.attr, &span)?;
                let new = self.updated(Arg::new(old, &span), assign)?;
                owner.set(&attribute.attr, new)
            }
            target => {
                let old = self.arg(target)?;
                let new = self.updated(old, assign)?;
                self.assign(target, new)
            }
        }
    }

    /// A list, a set or a dict is changed in place, so that each name for it sees the change.
    fn updated(&mut self, old: Arg, assign: &ast::StmtAugAssign) -> Result<Object> {
        let (operand, span) = (self.arg(&assign.value)?, self.span(assign));
        if let (Object::List(_), Operator::Add) | (Object::Dict(_), Operator::BitOr) = (&old.object, assign.op) {
            return self.extend(&old.object, &operand).map(|()| old.object);
        }
        match (&old.object, self.binary(assign.op, &old, &operand, &span)?) {
            (Object::List(items), Object::List(new)) => *items.lock() = new.get(),
            (Object::Set(items), Object::Set(new)) => *items.lock() = new.get(),
            (_, new) => return Ok(new),
        }
        Ok(old.object)
    }

    fn delete(&mut self, target: &Expr) -> Result<()> {
        match target {
            Expr::Name(name) => self.load(&name.id).map(|_| self.bind(&name.id, None)),
            Expr::Subscript(item) => subscript::store(&self.eval(&item.value)?, &self.arg(&item.slice)?, None),
            _ => Err(Diagnostic::unsupported("this use of `del`")),
        }
    }

    fn branch(&mut self, branches: &ast::StmtIf) -> Result<Flow> {
        if self.test(&branches.test)? {
            return self.block(&branches.body);
        }
        for clause in &branches.elif_else_clauses {
            if clause.test.as_ref().map_or(Ok(true), |test| self.test(test))? {
                return self.block(&clause.body);
            }
        }
        Ok(Flow::Next)
    }

    fn for_loop(&mut self, repeat: &ast::StmtFor) -> Result<Flow> {
        let items = self.loop_over(&repeat.iter)?;
        self.repeat(&repeat.body, &repeat.orelse, |machine| {
            let item = machine.advance(&items)?;
            item.map_or(Ok(false), |item| machine.assign(&repeat.target, item).map(|()| true))
        })
    }

    fn repeat(
        &mut self,
        body: &[Stmt],
        orelse: &[Stmt],
        mut advance: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Flow> {
        while advance(self)? {
            self.host.check_cancelled()?;
            match self.block(body)? {
                Flow::Break => return Ok(Flow::Next),
                flow @ Flow::Return(_) => return Ok(flow),
                Flow::Next | Flow::Continue => {}
            }
        }
        self.block(orelse)
    }

    /// A program cannot catch what Spark would not have raised: a limit, or something that framewalk lacks.
    fn attempt(&mut self, attempt: &ast::StmtTry) -> Result<Flow> {
        let outcome = match self.block(&attempt.body) {
            Ok(Flow::Next) => self.block(&attempt.orelse),
            Err(error) if error.unsupported || self.host.check_cancelled().is_err() => return Err(error),
            Err(error) => self.handle(error, &attempt.handlers),
            other => other,
        };
        if outcome.as_ref().is_err_and(|error| error.unsupported) {
            return outcome;
        }
        match self.block(&attempt.finalbody)? {
            Flow::Next => outcome,
            other => Ok(other),
        }
    }

    fn handle(&mut self, error: Diagnostic, handlers: &[ast::ExceptHandler]) -> Result<Flow> {
        self.spend(1_000)?;
        let kind = exception::kind(&error);
        let is_its_class = |path: &str| exception::class_at(path).is_some_and(|class| kind.is_a(class));
        let catches = |class: &Arg| matches!(&class.object, Object::Native(path) if is_its_class(path));
        for ast::ExceptHandler::ExceptHandler(handler) in handlers {
            let classes = handler.type_.as_ref().map(|classes| self.arg(classes)?.one_or_many()).transpose()?;
            if classes.is_some_and(|classes| !classes.iter().any(catches)) {
                continue;
            }
            if let Some(name) = &handler.name {
                self.note_once(match error.kind {
                    Some(_) => "the program caught an error of Spark's, which framewalk words in its own way",
                    None => "the program caught an error; framewalk words those of Python in its own way",
                });
                self.store(name, Object::Exception(error.clone()));
            }
            let outer = self.handling.replace(error.clone());
            let flow = self.block(&handler.body);
            self.handling = outer;
            handler.name.iter().for_each(|name| self.bind(name, None));
            return flow;
        }
        Err(error)
    }

    fn thrown(&mut self, exception: Option<&Expr>) -> Result<Diagnostic> {
        let Some(exception) = exception else {
            return self.handling.clone().ok_or_else(|| raise(RuntimeError, "No active exception to reraise"));
        };
        match self.eval(exception)? {
            Object::Exception(error) => Ok(error),
            Object::Native(path) if let Some(kind) = exception::class_at(&path) => Ok(raise(kind, "")),
            Object::Native(path) => {
                Err(Diagnostic::unsupported(format!("raising `{path}`")).help("raise a ValueError"))
            }
            other => Err(misuse(&other, "exceptions must derive from BaseException")),
        }
    }

    /// `with SparkSession.builder.getOrCreate() as spark:` is the one use that a program has for it here.
    fn with(&mut self, with: &ast::StmtWith) -> Result<Flow> {
        for item in &with.items {
            let manager = self.arg(&item.context_expr)?;
            if !matches!(&manager.object, Object::Native(path) if ["spark", "sc"].contains(&&**path)) {
                return Err(Diagnostic::unsupported("`with` on anything but a SparkSession").at(&manager.span));
            }
            if let Some(target) = &item.optional_vars {
                self.assign(target, manager.object)?;
            }
        }
        self.block(&with.body)
    }
}
