//! Plain classes: attributes, `__init__` and methods, without inheritance.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::Machine;
use crate::diagnostic::{Diagnostic, Result};
use crate::pyspark::arguments::{Arg, Args};
use crate::pyspark::exception::raise;
use crate::pyspark::object::{Method, Object, Shared};

/// A class, or an object of one.
pub struct Instance {
    pub name: String,
    pub attributes: Shared<HashMap<String, Object>>,
    /// None for a class itself.
    class: Option<Arc<Instance>>,
    static_methods: HashSet<String>,
}

impl Instance {
    /// A function that comes from the object's class is bound to the object.
    pub fn attribute(self: &Arc<Self>, name: &str) -> Result<Object> {
        let own = self.attributes.lock().get(name).cloned();
        let inherited = |class: &Arc<Self>| match class.attributes.lock().get(name)? {
            Object::Function(_) if !class.static_methods.contains(name) => Some(Object::Method(Arc::new(Method {
                receiver: Object::Instance(self.clone()),
                name: name.to_owned(),
            }))),
            value => Some(value.clone()),
        };
        own.or_else(|| self.class.as_ref().and_then(inherited)).ok_or_else(|| match name.starts_with("__") {
            true => Diagnostic::unsupported(format!("`{name}` on a class of the program's own")),
            false => raise("AttributeError", format!("'{}' has no attribute `{name}`", self.name))
                .help("check the spelling, or set it in __init__"),
        })
    }
}

impl Machine<'_> {
    pub(super) fn define_class(&mut self, class: &ast::StmtClassDef) -> Result<()> {
        let unsupported = |what: &str| {
            Err(Diagnostic::unsupported(format!("{what} in a class")).help("use plain methods, or functions"))
        };
        if !class.decorator_list.is_empty() || class.bases().iter().any(|base| self.span(base).text() != "object") {
            return unsupported("a base class or a decorator").map_err(|error| error.at(&self.span(&class.name)));
        }
        let (mut attributes, mut static_methods) = (HashMap::new(), HashSet::new());
        for statement in &class.body {
            match statement {
                Stmt::FunctionDef(method) if method.name.as_str() == "__init__" || !method.name.ends_with("__") => {
                    match &method.decorator_list[..] {
                        [] => {}
                        [only] if self.span(&only.expression).text() == "staticmethod" => {
                            static_methods.extend([method.name.to_string()])
                        }
                        _ => return unsupported("this decorator").map_err(|error| error.at(&self.span(&method.name))),
                    }
                    attributes.insert(method.name.to_string(), self.undecorated(method)?);
                }
                Stmt::Assign(assign) if assign.targets.iter().all(Expr::is_name_expr) => {
                    let value = self.eval(&assign.value)?;
                    attributes.extend(
                        assign.targets.iter().map(|target| (self.span(target).text().to_owned(), value.clone())),
                    );
                }
                Stmt::Expr(docstring) if docstring.value.is_string_literal_expr() => {}
                Stmt::Pass(_) => {}
                _ => return unsupported("this statement").map_err(|error| error.at(&self.span(statement))),
            }
        }
        let made =
            Instance { name: class.name.to_string(), attributes: Shared::new(attributes), class: None, static_methods };
        self.store(&class.name, Object::Instance(Arc::new(made)));
        Ok(())
    }

    pub(super) fn instantiate(&mut self, class: &Arc<Instance>, args: Args) -> Result<Object> {
        if class.class.is_some() {
            return Err(raise("TypeError", format!("a '{}' object cannot be called", class.name))
                .help("call one of its methods"));
        }
        let attributes = Shared::new(HashMap::new());
        let object = Arc::new(Instance {
            name: class.name.clone(),
            attributes,
            class: Some(class.clone()),
            static_methods: HashSet::new(),
        });
        if class.attribute("__init__").is_ok() {
            self.instance_method(&object, "__init__", args)?;
        } else {
            args.none()?;
        }
        Ok(Object::Instance(object))
    }

    pub(super) fn instance_method(&mut self, object: &Arc<Instance>, name: &str, mut args: Args) -> Result<Object> {
        let function = object.class.as_ref().unwrap_or(object).attribute(name)?;
        args.positional.insert(0, Arg::new(Object::Instance(object.clone()), &args.span));
        self.call(&function, args)
    }
}
