//! The folder of saved replays. A file is named by the time, so nothing that a server says becomes
//! a path.

use std::{
    fs::{self, File},
    io::{self, BufReader, Write},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use loam_formats::{REPLAY_EXTENSION, Recording};
use loam_protocol::clean_line;
use loam_ui::{ReplayEntry, Report};

/// Older replays stay in the folder, but are not listed.
const REPLAYS_LISTED_MAX: usize = 1000;
const NAME_CHARS_MAX: usize = 80;

pub(crate) struct Replays {
    /// The newest comes first.
    pub(crate) entries: Vec<ReplayEntry>,
    dir: PathBuf,
    writers: Vec<JoinHandle<Report>>,
}

impl Replays {
    pub(crate) fn new(dir: PathBuf) -> Self {
        Self { entries: Vec::new(), dir, writers: Vec::new() }
    }

    pub(crate) fn refresh(&mut self) {
        let paths =
            fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.path());
        self.entries = paths.filter_map(entry).collect();
        self.entries.sort_by(|a, b| (a.since_saved, &b.name).cmp(&(b.since_saved, &a.name)));
        self.entries.truncate(REPLAYS_LISTED_MAX);
    }

    pub(crate) fn delete(&mut self, path: &Path) -> Result<(), Report> {
        let outcome = fs::remove_file(path).map_err(|cause| not_saved(path, &cause));
        self.refresh();
        outcome
    }

    /// Returns at once. [`take_reports`](Self::take_reports) tells how it went.
    pub(crate) fn save(&mut self, file: Vec<u8>) {
        let dir = self.dir.clone();
        self.writers.push(thread::spawn(move || match write(&dir, &file) {
            Ok(path) => Report::ReplaySaved(path.display().to_string()),
            Err(cause) => not_saved(&dir, &cause),
        }));
    }

    pub(crate) fn take_reports(&mut self) -> impl Iterator<Item = Report> {
        self.writers
            .extract_if(.., |writer| writer.is_finished())
            .filter_map(|writer| writer.join().ok())
    }
}

impl Drop for Replays {
    fn drop(&mut self) {
        for writer in self.writers.drain(..) {
            _ = writer.join();
        }
    }
}

pub(crate) fn read(path: &Path) -> Result<Recording, Report> {
    let unreadable =
        |cause: io::Error| Report::ReplayUnreadable(file_name(path), cause.to_string());
    let file = BufReader::new(File::open(path).map_err(unreadable)?);
    Recording::from_file(file).map_err(|error| Report::of_replay(file_name(path), error))
}

pub(crate) fn file_name(path: &Path) -> String {
    clean_line(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), NAME_CHARS_MAX)
}

fn entry(path: PathBuf) -> Option<ReplayEntry> {
    path.extension().filter(|extension| extension.eq_ignore_ascii_case(REPLAY_EXTENSION))?;
    let file = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
    Some(ReplayEntry {
        name: clean_line(&path.file_stem()?.to_string_lossy(), NAME_CHARS_MAX),
        bytes: file.len(),
        since_saved: file.modified().ok().and_then(|at| at.elapsed().ok()).unwrap_or_default(),
        path,
    })
}

/// The file gets its name only once it is whole, and never takes another's.
fn write(dir: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    let time = humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH));
    let time = time.to_string().replace('T', " ").replace(':', ".").replace('Z', " UTC");
    let mut copy = 1_u64;
    loop {
        let suffix = if copy == 1 { String::new() } else { format!(" ({copy})") };
        let path = dir.join(format!("{time}{suffix}.{REPLAY_EXTENSION}"));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(it) if it.error.kind() == io::ErrorKind::AlreadyExists => {
                (file, copy) = (it.file, copy + 1)
            }
            Err(it) => return Err(it.error),
        }
    }
}

fn not_saved(path: &Path, cause: &io::Error) -> Report {
    Report::FileNotSaved(format!("{}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replays_of_one_second_are_all_kept_and_a_bad_one_is_named() {
        let dir = tempfile::tempdir().unwrap();
        let files = [&b"a picture"[..], b"LOAMREPLAY\xff", b"LOAMREPLAY\x01cut"];
        let paths = files.map(|bytes| write(dir.path(), bytes).unwrap());
        fs::write(dir.path().join("notes.txt"), "").unwrap();
        assert_eq!(read(&paths[0]), Err(Report::ReplayForeign(file_name(&paths[0]))));
        assert_eq!(read(&paths[1]), Err(Report::ReplayNewer(file_name(&paths[1]))));
        assert!(
            matches!(read(&paths[2]), Err(Report::ReplayUnreadable(_, cause)) if cause.contains("damaged"))
        );

        let mut replays = Replays::new(dir.path().to_owned());
        replays.delete(&paths[0]).unwrap();
        assert_eq!(replays.entries.len(), 2);
    }
}
