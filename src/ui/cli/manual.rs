//! `framewalk man` and `framewalk completions`, both made from the definition of the command line.

use std::io::{self, Write};

use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::diagnostic::Result;
use crate::ui::console::unwritable;

pub(crate) fn completions(shell: Shell, mut command: clap::Command, out: &mut dyn Write) -> Result<()> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "framewalk", &mut script);
    out.write_all(&script).map_err(unwritable)
}

/// One page, with a section for each command.
pub(crate) fn man(command: clap::Command, out: &mut dyn Write) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    let opening = [Man::render_title, Man::render_name_section, Man::render_synopsis_section];
    let body = [Man::render_description_section, Man::render_options_section, Man::render_extra_section];
    let written = opening.iter().chain(&body).try_for_each(|render| render(&page, out));
    written.and_then(|()| sections(&command, out)).map_err(unwritable)
}

fn sections(parent: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    parent.get_subcommands().try_for_each(|command| {
        let (mut section, name) = (Roff::new(), command.get_bin_name().unwrap_or_default().to_uppercase());
        section.control("SH", [name.as_str()]).control("nf", []);
        for line in command.clone().render_help().to_string().lines() {
            section.text([roman(line)]);
        }
        section.control("fi", []).to_writer(out)?;
        sections(command, out)
    })
}
