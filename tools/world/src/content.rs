//! `content`: Luanti's games, mods and texture packs.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use loam_content::{
    ContentDb, Installer, Kind, Library, OWN_GAME_NAME, Package, Plan, Step, Unmet, WorldSetup,
    subfolders,
};
use loam_protocol::clean_line;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// The data folder that holds games/, mods/ and textures/ [default: the desktop game's]
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
    /// The server to ask, in place of ContentDB
    #[arg(long, value_name = "URL", global = true, default_value = ContentDb::DEFAULT_URL, value_parser = ContentDb::new)]
    from: ContentDb,
}

#[derive(Subcommand)]
enum Action {
    /// Searches ContentDB
    Search {
        /// What to look for
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Installs a package from ContentDB with the mods that it needs, or from a zip or a folder
    Install {
        /// A name such as mesecons or Jeija/mesecons, or a path
        #[arg(value_name = "NAME|ZIP|DIR")]
        source: PathBuf,
    },
    /// Lists what is installed, in Luanti's folders too
    List,
    /// Installs the newer releases of all that came from ContentDB
    Update,
    /// Deletes a package from the data folder
    Remove {
        /// Its name as listed, or games/NAME, mods/NAME or textures/NAME
        name: String,
    },
}

impl Args {
    /// The folders that the action may write to.
    pub(crate) fn written(&self) -> Vec<PathBuf> {
        match (&self.action, self.data()) {
            (Action::Search { .. } | Action::List, _) | (_, Err(_)) => Vec::new(),
            (_, Ok(data)) => Installer::folders(&data),
        }
    }

    fn data(&self) -> Result<PathBuf> {
        let data = self.data.clone().or_else(loam_content::player_data);
        data.context("there is no home folder; name a data folder with --data")
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    // Names of files and of mods are a package's own text, and must not steer the terminal.
    let plain = |text: &str| String::from_iter(text.chars().filter(|it| !it.is_control()));
    let lines = perform(args).map_err(|it| anyhow::anyhow!("{}", plain(&format!("{it:#}"))))?;
    Ok(lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", plain(line)))?)
}

fn perform(args: &Args) -> Result<Vec<String>> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    let progress = &|step: Step<'_>| show_step(&bar, step);
    let (server, data) = (&args.from, &args.data()?);
    let (installer, library) = (Installer { data, progress }, || Library::scan(data));
    let install = |plan: Plan| {
        let installed = installer.install_plan(&plan, server)?;
        anyhow::Ok(
            installed.iter().map(installed_line).chain(plan.unmet.iter().map(unmet_line)).collect(),
        )
    };
    let (lines, if_empty): (Vec<String>, _) = match &args.action {
        Action::Search { words } => {
            let found = server.search(&words.join(" "), None, progress)?;
            let lines = found.iter().flat_map(|it| {
                let licence = licence(it.licence.as_deref());
                let first = format!("{}  {}  {}  [{licence}]", it.key(), it.kind, it.title);
                [first, format!("    {}", it.description)]
            });
            (lines.collect(), "nothing was found")
        }
        Action::Install { source } => match package_name(source) {
            Some(name) => (install(Plan::to_install(name, &library(), server, progress)?)?, ""),
            None => {
                let package = installer.install_path(source)?;
                let missing = missing_line(&package, &library());
                ([installed_line(&package)].into_iter().chain(missing).collect(), "")
            }
        },
        Action::List => (list(&library()), "nothing is installed"),
        Action::Update => (
            install(Plan::to_update(&library(), server, progress)?)?,
            "all that came from ContentDB is up to date",
        ),
        Action::Remove { name } => {
            let package @ Package { kind, name, dir, .. } = &installer.remove(name, &library())?;
            let removed = format!("removed the {kind} {name} from {}", dir.display());
            ([removed].into_iter().chain(needed_line(package, &library(), data)).collect(), "")
        }
    };
    Ok(if lines.is_empty() { vec![if_empty.to_owned()] } else { lines })
}

/// `None` for what is, or can only be meant as, a path. A mistyped path is then not sent to a server.
fn package_name(source: &Path) -> Option<&str> {
    let text = source.to_str().filter(|_| !source.exists())?;
    let (author, name) = text.split_once('/').unwrap_or(("anybody", text));
    let is_name =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    (is_name && !author.trim_matches('.').is_empty()).then_some(text)
}

fn show_step(bar: &ProgressBar, step: Step<'_>) -> ControlFlow<()> {
    let (verb, title, done, total) = match step {
        Step::Asking => ("asking", "the server", 0, 0),
        Step::Downloading { title, done, total } => {
            ("downloading", title, done, total.unwrap_or(0))
        }
        Step::Unpacking { title, done, total } => ("unpacking", title, done, total),
    };
    bar.set_length(total.max(done));
    bar.set_position(done);
    bar.set_message(format!("{verb} {}", clean_line(title, 40)));
    ControlFlow::Continue(())
}

fn list(library: &Library) -> Vec<String> {
    let names = library.packages.iter().map(|it| it.name.chars().count());
    let width = names.max().unwrap_or(0).min(40);
    let lines = library.packages.iter().flat_map(|package| {
        let Package { kind, name, title, dir, problem, .. } = package;
        let licence = licence(package.licence.as_deref());
        let first = format!("{kind:12}  {name:width$}  {title}  [{licence}]  {}", dir.display());
        [first].into_iter().chain(problem.as_ref().map(|it| format!("    {it}")))
    });
    lines.collect()
}

fn licence(licence: Option<&str>) -> &str {
    licence.unwrap_or("licence not known")
}

fn installed_line(package: &Package) -> String {
    let (Package { kind, name, dir, .. }, licence) = (package, licence(package.licence.as_deref()));
    let kept = package.predecessor.as_ref().map(|it| {
        format!("; the one that was there, with your changes, is now in {}", it.display())
    });
    format!(
        "installed the {kind} {name} [{licence}] in {}{}",
        dir.display(),
        kept.unwrap_or_default()
    )
}

fn unmet_line(Unmet { name, game }: &Unmet) -> String {
    match game {
        Some(game) => format!("also needed: {name}, which is part of the game {game}"),
        None => format!("also needed: {name}, which the server does not have"),
    }
}

fn missing_line(package: &Package, library: &Library) -> Option<String> {
    let mut missing = package.depends();
    missing.remove(OWN_GAME_NAME);
    missing.retain(|name| library.packages.iter().all(|it| !it.mod_names().contains(name)));
    let names = Vec::from_iter(missing).join(", ");
    (package.kind == Kind::Mod && !names.is_empty()).then(|| format!("also needed: {names}"))
}

/// The packages, and the worlds in the data folder, that need a mod which has gone with `removed`.
fn needed_line(removed: &Package, library: &Library, data: &Path) -> Option<String> {
    let mut gone = removed.mod_names();
    gone.retain(|name| removed.kind == Kind::Mod && !library.mods().contains_key(name));
    let mods = library.of_kind(Kind::Mod).filter(|it| !it.depends().is_disjoint(&gone));
    let has_it_on = |world: &PathBuf| {
        WorldSetup::read(world).is_ok_and(|it| gone.iter().any(|&name| it.mods.contains_key(name)))
    };
    let worlds = subfolders(&data.join("worlds")).into_iter().filter(has_it_on);
    let names = Vec::from_iter(
        mods.map(|it| it.name.clone()).chain(worlds.map(|it| it.display().to_string())),
    );
    (!names.is_empty()).then(|| format!("still needed by: {}", names.join(", ")))
}
