//! Installing and removing packages in a data folder.

mod identify;
mod staging;
mod stamp;
mod unpack;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use self::{identify::identify, staging::Staging};
use crate::{
    ContentDb, Kind, Library, Listing, Package, Plan, Progress,
    installed::{ORIGIN_FILE, folder_name},
};

/// An install that fails, for whatever reason, leaves the installed packages as they were.
pub struct Installer<'a> {
    pub data: &'a Path,
    pub progress: Progress<'a>,
}

impl Installer<'_> {
    /// The folders inside a data folder that an installer writes to.
    pub fn folders(data: &Path) -> Vec<PathBuf> {
        Kind::ALL
            .map(Kind::folder)
            .iter()
            .chain(&[staging::FOLDER, staging::REPLACED])
            .map(|it| data.join(it))
            .collect()
    }

    /// Installs a zip or a copy of a folder, in place of any package of its kind and name.
    pub fn install_path(&self, source: &Path) -> Result<Package> {
        self.stage_and_install(source).with_context(|| source.display().to_string())
    }

    /// Nothing is put in place until every package of the plan is unpacked.
    pub fn install_plan(&self, plan: &Plan, server: &ContentDb) -> Result<Vec<Package>> {
        let library = Library::scan_only(self.data, &[]);
        let names = plan.packages.iter().map(|it| folder_for(it, &library));
        let names = names.collect::<Result<Vec<_>>>()?;
        // These files have no name, so that a killed program leaves none behind. They are fetched before the
        // lock is taken, which a silent server would otherwise hold.
        let mut archives = Vec::new();
        for listing in &plan.packages {
            let made =
                fs::create_dir_all(self.data).and_then(|()| tempfile::tempfile_in(self.data));
            let archive = made.with_context(|| self.data.display().to_string())?;
            server.download(listing, &archive, self.progress).with_context(|| listing.key())?;
            archives.push(archive);
        }
        let mut staging = Staging::open(self.data)?;
        for ((listing, name), archive) in plan.packages.iter().zip(names).zip(archives) {
            let staged = self.stage_download(&mut staging, listing, &name, archive);
            staged.with_context(|| listing.key())?;
        }
        staging.commit()
    }

    /// `name` is a package's folder, or `mods/NAME` and the like where kinds share a name.
    pub fn remove(&self, name: &str, library: &Library) -> Result<Package> {
        let place = |it: &Package| format!("{}/{}", it.kind.folder(), it.name);
        let is_meant = |it: &&Package| {
            let key = it.origin.as_ref().map(|from| format!("{}/{}", from.author, from.name));
            it.name == name || place(it) == name || key.is_some_and(|key| key == name)
        };
        let (own, others): (Vec<_>, Vec<_>) =
            library.packages.iter().filter(is_meant).partition(|it| it.is_own);
        match (&own[..], others.first()) {
            ([], None) => bail!("{name:?} is not installed in {}", self.data.display()),
            ([], Some(other)) => bail!(
                "{name} is in {}, and Loam removes only what is in {}",
                other.dir.display(),
                self.data.display()
            ),
            (&[only], _) => Staging::open(self.data)?.discard(&only.dir).map(|()| only.clone()),
            (several, _) => {
                let places = Vec::from_iter(several.iter().map(|it| place(it)));
                bail!("several packages are named {name}; choose one of {}", places.join(", "))
            }
        }
    }

    fn stage_and_install(&self, source: &Path) -> Result<Package> {
        let real = source.canonicalize()?;
        let (mut staging, found) = if real.is_dir() {
            // Before the copy, so that a wrong folder is not copied at all.
            let mut found = identify(&real, &folder_name(&real), None)?;
            let staging = Staging::open(self.data)?;
            let place = self.data.join(found.kind.folder()).join(&found.name);
            ensure!(
                place.canonicalize().ok().as_ref() != Some(&found.dir),
                "it is installed already"
            );
            ensure!(
                !self.data.canonicalize()?.starts_with(&found.dir),
                "it holds the folder that it would be installed in"
            );
            let copy = staging.scratch();
            unpack::folder(&found.dir, &copy, &found.name, self.progress)?;
            found.dir = copy;
            (staging, found)
        } else {
            ensure!(real.is_file(), "it is neither a zip nor a folder");
            let stem = source.file_stem().unwrap_or_default().to_string_lossy();
            let (archive, staging) = (File::open(source)?, Staging::open(self.data)?);
            let copy = staging.scratch();
            unpack::zip(archive, &copy, &stem, self.progress)?;
            (staging, identify(&copy, &stem, None)?)
        };
        staging.add(found.kind, &found.name, &found.dir)?;
        staging.commit()?.pop().context("nothing was installed")
    }

    fn stage_download(
        &self,
        staging: &mut Staging,
        listing: &Listing,
        name: &str,
        archive: File,
    ) -> Result<()> {
        let copy = staging.scratch();
        unpack::zip(archive, &copy, &listing.title, self.progress)?;
        let found = identify(&copy, name, Some(listing.kind))?;
        fs::write(found.dir.join(ORIGIN_FILE), serde_json::to_vec_pretty(&listing.origin())?)?;
        staging.add(listing.kind, name, &found.dir)
    }
}

/// A package keeps its folder when ContentDB renames it, since worlds know it by that.
fn folder_for(listing: &Listing, library: &Library) -> Result<String> {
    let is_same = |it: &&Package| it.origin.as_ref().is_some_and(|from| listing.is_from(from));
    if let Some(old) = library.of_kind(listing.kind).find(is_same) {
        return Ok(old.name.clone());
    }
    match library.of_kind(listing.kind).find(|it| it.name.eq_ignore_ascii_case(&listing.name)) {
        Some(other) => bail!(
            "{} would replace {}, which came from elsewhere; remove that first",
            listing.key(),
            other.dir.display()
        ),
        None => Ok(listing.name.clone()),
    }
}
