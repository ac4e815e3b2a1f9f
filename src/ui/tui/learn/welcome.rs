//! Asks a new learner, once, what they write.

use ratatui::layout::Rect;

use crate::diagnostic::{Form, Result};
use crate::ui::tui::shell::{Context, Input, Next};
use crate::ui::tui::widgets::{Canvas, Item, Menu};

#[derive(Default)]
pub(crate) struct Welcome {
    menu: Menu,
}

impl Welcome {
    pub(crate) fn is_due(context: &Context) -> bool {
        context.progress.language.is_none()
    }

    pub(crate) fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        self.menu.update_screen(input, Form::ALL.len(), context, |at, context| {
            context.set_form(Form::ALL[at]);
            Ok(Next::Stay)
        })
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        let words = "The lessons and the problems will be in that form. T changes it at any time.";
        canvas.introduce(&mut area, "What do you write?", "", words);
        let item = |form: Form| {
            let aside = match form {
                Form::Sql => "Spark or Databricks",
                Form::PySpark => "DataFrames in Python",
                Form::Postgres => "most courses and practice sites; take it if unsure",
                Form::MySql => "most answers on LeetCode",
            };
            Item::new(form.to_string(), aside)
        };
        self.menu.draw(Form::ALL.map(item).into(), canvas, area);
    }
}
