//! Listing, searching, installing and removing Luanti's content while the window stays alive.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow};
use loam_content::{ContentDb, Installer, Library, Listing, Package, Plan, Step};
use loam_protocol::clean_line;
use loam_sim::GameFactory;
use loam_ui::{ContentCommand, ContentListing, ContentTask, Report, Settings};

use super::content_entries::{self as entries, Scan};
use crate::storage::folders::expand_home;

pub(super) struct Content {
    pub(super) listing: ContentListing,
    pub(super) library: Arc<Library>,
    data: PathBuf,
    games: Arc<dyn GameFactory>,
    scan: Option<JoinHandle<Scan>>,
    /// Whether the folders may have changed since the last scan began.
    is_stale: bool,
    job: Option<Job>,
    /// A silent server can hold one of these for a while, and nobody waits for it.
    cancelled: Vec<Job>,
    found: Option<Vec<Listing>>,
    plan: Option<Plan>,
}

struct Job {
    thread: JoinHandle<Result<Outcome>>,
    shared: Arc<Shared>,
}

struct Shared {
    task: Mutex<ContentTask>,
    is_cancelled: AtomicBool,
}

enum Outcome {
    Found(Vec<Listing>),
    Planned(Plan),
    Installed(Vec<Package>),
    Removed,
}

impl Content {
    pub(super) fn new(data: PathBuf, games: Arc<dyn GameFactory>) -> Self {
        let (listing, library, scan, job, cancelled, found, plan) = Default::default();
        Self { listing, library, data, games, scan, is_stale: true, job, cancelled, found, plan }
    }

    pub(super) fn texture_pack(&self, settings: &Settings) -> Option<PathBuf> {
        loam_content::find_texture_pack(&self.data, settings.texture_pack.as_ref()?)
    }

    #[cfg(test)]
    pub(super) fn is_idle(&self) -> bool {
        self.job.is_none() && self.scan.is_none() && !self.is_stale
    }

    pub(super) fn run(&mut self, command: ContentCommand, settings: &Settings, home: &Path) {
        let url = settings.content_server.as_deref().unwrap_or(ContentDb::DEFAULT_URL).to_owned();
        self.listing.server.clone_from(&url);
        let (server, library) = (move || ContentDb::new(&url), Arc::clone(&self.library));
        match command {
            ContentCommand::Refresh => self.is_stale = true,
            ContentCommand::Cancel => self.cancel(),
            ContentCommand::Search(words, kind) => self.start(ContentTask::Asking, move |it| {
                server()?
                    .search(&words, kind.map(entries::kind_of), it.progress)
                    .map(Outcome::Found)
            }),
            ContentCommand::Install(name) => self.start(ContentTask::Asking, move |it| {
                Plan::to_install(&name, &library, &server()?, it.progress).map(Outcome::Planned)
            }),
            ContentCommand::Update => self.start(ContentTask::Asking, move |it| {
                Plan::to_update(&library, &server()?, it.progress).map(Outcome::Planned)
            }),
            ContentCommand::Accept => {
                let Some(plan) = self.plan.take() else { return };
                self.start(ContentTask::Downloading(String::new(), None), move |it| {
                    it.install_plan(&plan, &server()?).map(Outcome::Installed)
                });
            }
            ContentCommand::InstallPath(path) => {
                let path = expand_home(&path, home);
                self.start(ContentTask::Unpacking(String::new(), None), move |it| {
                    Ok(Outcome::Installed(vec![it.install_path(&path)?]))
                });
            }
            ContentCommand::Remove(kind, name) => self.start(ContentTask::Removing, move |it| {
                let place = format!("{}/{name}", entries::kind_of(kind).folder());
                it.remove(&place, &library).map(|_| Outcome::Removed)
            }),
        }
    }

    /// Takes in what the threads have done.
    pub(super) fn poll(&mut self) -> Option<Report> {
        let report =
            self.job.take_if(|job| job.thread.is_finished()).and_then(|job| self.finish(job));
        self.listing.task = self.job.as_ref().map(|job| job.shared.task().clone());
        // It may have been too late to stop them.
        self.is_stale |= self.cancelled.extract_if(.., |job| job.thread.is_finished()).count() > 0;

        if let Some(Ok(scan)) = self.scan.take_if(|it| it.is_finished()).map(JoinHandle::join) {
            (self.listing.installed, self.listing.games) = (scan.installed, scan.games);
            self.library = Arc::new(scan.library);
            self.list_found();
        }
        if self.scan.is_none() && std::mem::take(&mut self.is_stale) {
            let (data, games) = (self.data.clone(), Arc::clone(&self.games));
            self.scan = Some(thread::spawn(move || Scan::run(&data, &*games)));
        }
        report
    }

    fn start(
        &mut self,
        task: ContentTask,
        work: impl FnOnce(&Installer<'_>) -> Result<Outcome> + Send + 'static,
    ) {
        self.cancel();
        self.listing.task = Some(task.clone());
        let shared = Arc::new(Shared { task: task.into(), is_cancelled: false.into() });
        let (data, watched) = (self.data.clone(), Arc::clone(&shared));
        let thread = thread::spawn(move || {
            work(&Installer { data: &data, progress: &|step| watched.note(step) })
        });
        self.job = Some(Job { thread, shared });
    }

    fn cancel(&mut self) {
        (self.plan, self.listing.proposal, self.listing.task) = (None, None, None);
        if let Some(job) = self.job.take() {
            job.shared.is_cancelled.store(true, Relaxed);
            self.cancelled.push(job);
        }
    }

    fn finish(&mut self, job: Job) -> Option<Report> {
        match job.thread.join().unwrap_or_else(|_| Err(anyhow!("the installer crashed"))) {
            Ok(Outcome::Found(found)) => {
                self.found = Some(found);
                self.list_found();
            }
            Ok(Outcome::Planned(plan)) if plan.packages.is_empty() => {
                return Some(Report::UpToDate);
            }
            Ok(Outcome::Planned(plan)) => {
                self.listing.proposal = Some(entries::proposal(&plan, &self.library));
                self.plan = Some(plan);
            }
            Ok(Outcome::Installed(packages)) => {
                self.is_stale = true;
                let titles = Vec::from_iter(packages.iter().map(|it| it.title.as_str())).join(", ");
                let kept = packages
                    .iter()
                    .filter_map(|it| Some(it.predecessor.as_ref()?.display().to_string()));
                return Some(match Vec::from_iter(kept).join(", ") {
                    kept if kept.is_empty() => Report::Installed(titles),
                    kept => Report::InstalledBeside { titles, kept },
                });
            }
            Ok(Outcome::Removed) => self.is_stale = true,
            Err(cause) => {
                return Some(Report::ContentFailed(clean_line(&format!("{cause:#}"), usize::MAX)));
            }
        }
        None
    }

    fn list_found(&mut self) {
        let entry = |listing| entries::of_listing(listing, &self.library);
        self.listing.found = self.found.as_ref().map(|found| found.iter().map(entry).collect());
    }
}

impl Shared {
    fn task(&self) -> std::sync::MutexGuard<'_, ContentTask> {
        self.task.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, step: Step<'_>) -> ControlFlow<()> {
        let share = |done: u64, total: u64| (total > 0).then(|| done as f32 / total as f32);
        *self.task() = match step {
            Step::Asking => ContentTask::Asking,
            Step::Downloading { title, done, total } => {
                ContentTask::Downloading(title.to_owned(), share(done, total.unwrap_or(0)))
            }
            Step::Unpacking { title, done, total } => {
                ContentTask::Unpacking(title.to_owned(), share(done, total))
            }
        };
        match self.is_cancelled.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
