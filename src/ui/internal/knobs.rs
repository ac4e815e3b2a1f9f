//! The workbench's knobs, without the workbench.

use super::Session;
use crate::diagnostic::Diagnostic;
pub use crate::language::rewrite::Knob;

impl Session {
    /// The program after one turn of `knob` on its window number `window`, counted from 0.
    pub fn turn(&mut self, text: &str, window: usize, knob: Knob) -> Result<String, String> {
        self.capture(text, |session, program, out| {
            let found = session.queries(program)?.iter().flat_map(|query| query.plan.windows()).nth(window);
            let (node, call) = found.ok_or_else(|| Diagnostic::new("there is no such window"))?;
            out.extend(crate::language::rewrite::turn(&call, &node.inputs[0], knob)?.bytes());
            Ok(())
        })
    }
}
