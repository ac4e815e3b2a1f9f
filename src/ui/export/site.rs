//! A whole pack as pages that link to one another: `index.html`, and a folder for each form.

use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use html_escape::encode_text as text;
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Handout, Medium, html};
use crate::course::{Document, Pack, Shelf};
use crate::diagnostic::{Form, Result, printable};
use crate::io::output_folder::Files;
use crate::parallel;

fn folder(form: Form) -> String {
    form.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn address(document: &Document) -> String {
    let id = utf8_percent_encode(&document.id, NON_ALPHANUMERIC).to_string().replace("%2D", "-").replace("%5F", "_");
    format!("{}/{id}.html", document.shelf.folder())
}

fn link(address: &str, words: &str, attributes: &str) -> String {
    format!("<a href=\"{address}\"{attributes}>{}</a>", text(&printable(words)))
}

/// A link to the page at `address` in each form. `top` leads to the site's own folder.
fn switch(top: &str, address: &str, current: Form) -> String {
    let one = |form: Form| {
        let mark = if form == current { " aria-current=\"page\"" } else { "" };
        link(&format!("{top}{}/{address}", folder(form)), &form.to_string(), mark)
    };
    format!("<span class=\"forms\" role=\"group\" aria-label=\"Language\">{}</span>", Form::ALL.map(one).concat())
}

/// `done` is called once for each page of a document.
pub(crate) fn site(pack: &Pack, done: &(dyn Fn() + Sync)) -> Result<Files> {
    let documents = Shelf::ALL.into_iter().flat_map(|shelf| pack.shelf(shelf).iter().enumerate());
    let pages = documents.cartesian_product(Form::ALL).collect_vec();
    let written = parallel::map_queries(&pages, |((at, document), form)| {
        let page = page(pack, document, *at, *form)?;
        done();
        Ok((
            Path::new(&folder(*form)).join(document.shelf.folder()).join(format!("{}.html", document.id)),
            page.into_bytes(),
        ))
    });
    let mut files: Files = written.into_iter().collect::<Result<_>>()?;
    files.extend(Form::ALL.map(|form| (Path::new(&folder(form)).join("index.html"), index(pack, "../", form))));
    files.insert("index.html".into(), index(pack, "", Form::default()));
    Ok(files)
}

fn page(pack: &Pack, document: &Document, at: usize, form: Form) -> Result<String> {
    let mut handout = Handout::of_document(document, form, Medium::Page)?;
    handout.title = document.marked_title();
    let all = Shelf::ALL.into_iter().flat_map(|shelf| pack.shelf(shelf)).collect_vec();
    // A link to another file of the pack leads to its page.
    let own_page = |target: &str| {
        let path = Path::new(target.split('#').next()?);
        let shelf = path.parent()?.file_name().map_or(document.shelf.folder().as_ref(), |shelf| shelf);
        let wanted = Path::new(shelf).join(path.file_name()?);
        all.iter().find(|other| other.path() == wanted).map(|other| format!("../{}", address(other)))
    };
    let neighbour = |at: Option<usize>, words: &str| {
        let other = pack.shelf(document.shelf).get(at?)?;
        Some(link(&format!("../{}", address(other)), &format!("{words}: {}", other.title), ""))
    };
    let above =
        format!("<nav>{}{}</nav>", link("../index.html", &pack.title, ""), switch("../../", &address(document), form));
    let below =
        [neighbour(at.checked_sub(1), "Before"), neighbour(Some(at + 1), "Next")].into_iter().flatten().join("");
    Ok(html::framed(&handout.title, &above, &format!("{}<nav>{below}</nav>", html::parts(&handout.parts, &own_page))))
}

fn index(pack: &Pack, top: &str, form: Form) -> Vec<u8> {
    let has_levels = !pack.shelf(Shelf::Drills).iter().map(|drill| drill.about.level).all_equal();
    let item = |document: &Arc<Document>| {
        let aside = match (document.shelf, document.about.asked_as.as_str()) {
            (Shelf::Drills, asked_as) if !has_levels => text(&printable(asked_as)).to_string(),
            (Shelf::Drills, "") => document.about.level.to_string(),
            (Shelf::Drills, asked_as) => format!("{} · {}", document.about.level, text(&printable(asked_as))),
            _ => String::new(),
        };
        let link = link(&format!("{top}{}/{}", folder(form), address(document)), &document.marked_title(), "");
        format!("<li>{link} <span class=\"faint\">{aside}</span></li>")
    };
    let shelves = Shelf::ALL
        .into_iter()
        .zip(["Lessons", "Problems", "Demos"])
        .filter(|(shelf, _)| !pack.shelf(*shelf).is_empty());
    let lists = shelves
        .map(|(shelf, title)| format!("<h2>{title}</h2>\n<ol>{}</ol>", pack.shelf(shelf).iter().map(item).join("\n")));
    html::framed(&pack.title, &format!("<nav>{}</nav>", switch(top, "index.html", form)), &{ lists }.join("\n"))
        .into_bytes()
}
