//! Classes: attributes, methods, properties, one base class, and `@dataclass`.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::{Locals, Machine, Scope};
use crate::diagnostic::exception::ExceptionKind::{AttributeError, TypeError};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::pyspark::exception::{raise, value_error};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::{Args, limits};

/// A class, or an object of one.
#[derive(Clone, Default)]
pub(crate) struct Instance {
    pub name: String,
    pub attributes: Shared<HashMap<String, Object>>,
    /// An object's class, or a class's base.
    pub(super) parent: Option<Arc<Instance>>,
    is_object: bool,
    is_frozen: bool,
    bindings: HashMap<String, Binding>,
    /// Of a dataclass: each field, with its default.
    fields: Option<IndexMap<String, Option<Object>>>,
}

/// What a function in a class gets as its first argument.
#[derive(Clone, Copy)]
enum Binding {
    Object,
    Class,
    Nothing,
    /// The object, and it is called as soon as it is named.
    Property,
}

/// A function with its first arguments: a bound method, or what `functools.partial` makes.
pub(crate) struct Partial {
    pub function: Object,
    pub args: Args,
}

impl Instance {
    fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |own| own.parent.as_ref())
    }

    /// `object.name = value`.
    pub(super) fn set(self: &Arc<Self>, name: &str, value: Object) -> Result<()> {
        let is_property = matches!(self.find(name), Some((_, Some(Binding::Property))));
        if self.is_object && (is_property || self.parent.as_ref().is_some_and(|class| class.is_frozen)) {
            return Err(raise(AttributeError, format!("cannot assign to `{name}`"))
                .help("a property, and each field of a frozen dataclass, can only be read"));
        }
        self.attributes.lock().insert(name.to_owned(), value);
        Ok(())
    }

    fn find(self: &Arc<Self>, name: &str) -> Option<(Object, Option<Binding>)> {
        self.lineage().find_map(|own| Some((own.attributes.lock().get(name)?.clone(), own.bindings.get(name).copied())))
    }
}

fn unsupported<T>(what: &str, span: &Span) -> Result<T> {
    Err(Diagnostic::unsupported(format!("{what} in a class")).at(span).help("use plain methods, or functions"))
}

impl Machine<'_> {
    pub(super) fn define_class(&mut self, class: &ast::StmtClassDef) -> Result<()> {
        let mut made = Instance { name: class.name.to_string(), ..Instance::default() };
        for base in class.bases() {
            match self.eval(base)? {
                Object::Instance(base) if made.parent.is_none() && !base.is_object => made.parent = Some(base),
                Object::Native(path) if ["builtins.object", "abc.ABC"].contains(&&*path) => {}
                _ => return unsupported("this base", &self.span(base)),
            }
        }
        limits::NESTING.check(made.parent.iter().flat_map(Instance::lineage).count())?;
        for decorator in &class.decorator_list {
            let written = self.span(&decorator.expression);
            let name = written.text().trim_start_matches("dataclasses.");
            if !["dataclass", "dataclass()", "dataclass(frozen=True)"].contains(&name) {
                return unsupported("this decorator", &written);
            }
            made.is_frozen = written.text().contains("frozen");
            let inherited = made.parent.iter().flat_map(Instance::lineage).find_map(|base| base.fields.clone());
            made.fields = Some(inherited.unwrap_or_default());
        }
        for statement in &class.body {
            self.class_member(&mut made, statement)?;
        }
        self.store(&class.name, Object::Instance(Arc::new(made)));
        Ok(())
    }

    fn class_member(&mut self, class: &mut Instance, statement: &Stmt) -> Result<()> {
        let is_known = |name: &str| !name.ends_with("__") || ["__init__", "__post_init__", "__call__"].contains(&name);
        match statement {
            Stmt::FunctionDef(method) if is_known(&method.name) => {
                let decorators: Vec<Span> =
                    method.decorator_list.iter().map(|each| self.span(&each.expression)).collect();
                let binding = match decorators.iter().map(Span::text).collect::<Vec<_>>()[..] {
                    [] | ["abstractmethod"] => Binding::Object,
                    ["classmethod"] => Binding::Class,
                    ["staticmethod"] => Binding::Nothing,
                    ["property"] => Binding::Property,
                    _ => return unsupported("this decorator", &decorators[0]),
                };
                let function = self.in_class_body(class, |machine| machine.undecorated(method))?;
                class.bindings.insert(method.name.to_string(), binding);
                class.attributes.lock().insert(method.name.to_string(), function);
            }
            Stmt::Assign(assign) if assign.targets.iter().all(Expr::is_name_expr) => {
                let value = self.in_class_body(class, |machine| machine.eval(&assign.value))?;
                let names = assign.targets.iter().map(|target| self.span(target).text().to_owned());
                class.attributes.lock().extend(names.map(|name| (name, value.clone())));
            }
            Stmt::AnnAssign(field)
                if field.target.is_name_expr() && !self.span(&*field.annotation).text().contains("ClassVar") =>
            {
                let name = self.span(&*field.target).text().to_owned();
                let evaluate = |value: &Expr| self.in_class_body(class, |machine| machine.eval(value));
                let default = field.value.as_deref().map(evaluate).transpose()?;
                let can_change = matches!(default, Some(Object::List(_) | Object::Dict(_) | Object::Set(_)));
                if class.fields.is_some() && can_change {
                    return Err(value_error(format!("the field `{name}` cannot have a default that can change"))
                        .at(&self.span(statement))
                        .help("use a tuple, or None"));
                }
                class.attributes.lock().extend(default.clone().map(|default| (name.clone(), default)));
                class.fields.iter_mut().for_each(|fields| drop(fields.insert(name.clone(), default.clone())));
            }
            Stmt::Expr(docstring) if docstring.value.is_string_literal_expr() => {}
            Stmt::Pass(_) => {}
            _ => return unsupported("this statement", &self.span(statement)),
        }
        Ok(())
    }

    /// The attributes so far hide the variables of the same names.
    fn in_class_body(&mut self, class: &Instance, make: impl FnOnce(&mut Self) -> Result<Object>) -> Result<Object> {
        let own = class.attributes.lock().keys().cloned().collect();
        let locals = Arc::new(Locals { own, of_class: true, ..Locals::default() });
        let scope = Scope { variables: class.attributes.clone(), locals, parent: self.scope.clone() };
        self.within(Arc::new(scope), self.source.clone(), make)
    }

    pub(super) fn instance_attribute(&mut self, owner: &Arc<Instance>, name: &str, span: &Span) -> Result<Object> {
        let (value, binding) = owner.find(name).ok_or_else(|| match name.starts_with("__") {
            true => Diagnostic::unsupported(format!("`{name}` on a class of the program's own")),
            false => raise(AttributeError, format!("'{}' has no attribute `{name}`", owner.name))
                .help("check the spelling, or set it in __init__"),
        })?;
        let class = owner.parent.as_ref().filter(|_| owner.is_object).unwrap_or(owner);
        let call_on = |first: &Arc<Instance>| Args::at(span).passing([Object::Instance(first.clone())]);
        let binding = binding.or(matches!(value, Object::Function(_)).then_some(Binding::Object));
        let first = match (binding, owner.is_object) {
            _ if owner.is_object && owner.attributes.lock().contains_key(name) => return Ok(value),
            (Some(Binding::Property), true) => return self.call(&value, call_on(owner)),
            (Some(Binding::Object), true) => owner,
            (Some(Binding::Class), _) => class,
            _ => return Ok(value),
        };
        Ok(Object::Partial(Arc::new(Partial { function: value, args: call_on(first) })))
    }

    /// Makes an object of a class, or runs an object's `__call__`.
    pub(super) fn call_instance(&mut self, callee: &Arc<Instance>, args: Args) -> Result<Object> {
        if callee.is_object {
            if callee.find("__call__").is_none() {
                return Err(raise(TypeError, format!("a '{}' object cannot be called", callee.name))
                    .help("call one of its methods"));
            }
            return self.call_method(callee, "__call__", args);
        }
        let (name, parent) = (callee.name.clone(), Some(callee.clone()));
        let object = Arc::new(Instance { name, parent, is_object: true, ..Instance::default() });
        let has_init = |class: &Instance| class.bindings.contains_key("__init__");
        match callee.lineage().find(|class| class.fields.is_some() || has_init(class)) {
            Some(class) if let Some(fields) = class.fields.as_ref().filter(|_| !has_init(class)) => {
                let given = args.slots(&fields.keys().map(String::as_str).collect::<Vec<_>>())?;
                for ((name, default), arg) in fields.iter().zip(given) {
                    let value = arg.map(|arg| arg.object).or_else(|| default.clone());
                    object.attributes.lock().insert(name.clone(), value.ok_or_else(|| args.missing(name))?);
                }
                if callee.find("__post_init__").is_some() {
                    self.call_method(&object, "__post_init__", args.passing([]))?;
                }
            }
            Some(_) => drop(self.call_method(&object, "__init__", args)?),
            None => args.none()?,
        }
        Ok(Object::Instance(object))
    }

    fn call_method(&mut self, object: &Arc<Instance>, name: &str, args: Args) -> Result<Object> {
        let method = self.instance_attribute(object, name, &args.span)?;
        self.call(&method, args)
    }

    pub(super) fn call_partial(&mut self, partial: &Partial, mut args: Args) -> Result<Object> {
        self.spend(partial.args.positional.len() + partial.args.keywords.len())?;
        args.positional.splice(0..0, partial.args.positional.iter().cloned());
        let kept = partial.args.keywords.iter().filter(|(name, _)| args.keywords.iter().all(|(own, _)| own != name));
        args.keywords.extend(kept.cloned().collect::<Vec<_>>());
        self.call(&partial.function, args)
    }
}
