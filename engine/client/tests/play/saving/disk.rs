//! A disk that can fill up, fail, and lose power, under the real RocksDB.
//!
//! RocksDB is linked into this program, so the `write`, `fsync` and `fdatasync` below take the place
//! of the C library's. For a file outside a watched folder they only pass the call on.
#![expect(unsafe_code, reason = "it stands between the program and the C library")]

use std::{
    collections::BTreeMap,
    ffi::{CStr, OsString, c_char, c_int, c_void},
    fs::{self, File},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use tempfile::TempDir;

const ENOSPC: c_int = 28;
const EIO: c_int = 5;

static DISKS: Mutex<BTreeMap<PathBuf, Arc<Mutex<State>>>> = Mutex::new(BTreeMap::new());
static DISK_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Watches a folder that was empty, until it is dropped.
pub(super) struct Disk {
    root: PathBuf,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(super) struct State {
    /// Bytes until it is full.
    pub(super) room: Option<usize>,
    /// What is written stays readable, but syncing it reports an error.
    pub(super) fails_syncs: bool,
    /// As if the program never asked for any.
    pub(super) skips_syncs: bool,
    /// By inode, as last synced: files' bytes, and the names in folders with whether each is a folder.
    contents: BTreeMap<u64, Vec<u8>>,
    listings: BTreeMap<u64, Vec<(OsString, u64, bool)>>,
    /// Kept open, so that no inode is used twice.
    held: BTreeMap<u64, File>,
}

impl Disk {
    pub(super) fn watch(dir: &Path) -> Self {
        let (root, state) = (dir.canonicalize().expect("the folder exists"), Arc::default());
        lock(&DISKS).insert(root.clone(), Arc::clone(&state));
        DISK_COUNT.fetch_add(1, Ordering::SeqCst);
        Self { root, state }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// What a power cut would leave now: only synced bytes, under only synced names.
    pub(super) fn after_power_cut(&self) -> TempDir {
        let image = TempDir::new().expect("there is a folder for temporary files");
        let root = fs::metadata(&self.root).expect("the folder exists").ino();
        let (contents, listings) = {
            let state = self.state();
            (state.contents.clone(), state.listings.clone())
        };
        let mut folders = vec![(root, image.path().to_owned())];
        while let Some((inode, path)) = folders.pop() {
            fs::create_dir_all(&path).expect("it can be made");
            for (name, inode, is_folder) in listings.get(&inode).into_iter().flatten() {
                match is_folder {
                    true => folders.push((*inode, path.join(name))),
                    false => {
                        fs::write(path.join(name), contents.get(inode).map_or(&[][..], |it| it))
                            .expect("it can be written")
                    }
                }
            }
        }
        image
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        lock(&DISKS).remove(&self.root);
        DISK_COUNT.fetch_sub(1, Ordering::SeqCst);
    }
}

impl State {
    fn hold(&mut self, path: &Path) -> Option<fs::Metadata> {
        let file = File::open(path).ok()?;
        let facts = file.metadata().ok()?;
        self.held.entry(facts.ino()).or_insert(file);
        Some(facts)
    }

    fn note_sync(&mut self, path: &Path) {
        let Some(facts) = self.hold(path) else { return };
        if !facts.is_dir() {
            self.contents.extend(fs::read(path).map(|bytes| (facts.ino(), bytes)));
        } else if let Ok(names) = fs::read_dir(path) {
            let listing = names
                .flatten()
                .filter_map(|it| {
                    self.hold(&it.path()).map(|facts| (it.file_name(), facts.ino(), facts.is_dir()))
                })
                .collect();
            self.listings.insert(facts.ino(), listing);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With a path that leads to the open file, whatever becomes of its name.
fn watched(descriptor: c_int) -> Option<(Arc<Mutex<State>>, PathBuf)> {
    if descriptor <= 2 || DISK_COUNT.load(Ordering::SeqCst) == 0 {
        return None;
    }
    let link = PathBuf::from(format!("/proc/self/fd/{descriptor}"));
    let path = fs::read_link(&link).ok()?;
    let state = lock(&DISKS).iter().find(|(root, _)| path.starts_with(root))?.1.clone();
    Some((state, link))
}

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn __errno_location() -> *mut c_int;
}

/// The C library's own function.
fn next(name: &CStr) -> *mut c_void {
    const RTLD_NEXT: *mut c_void = -1_isize as _;
    // SAFETY: the handle is one that `dlsym` defines, and the name ends in a zero.
    unsafe { dlsym(RTLD_NEXT, name.as_ptr()) }
}

fn fail(code: c_int) -> c_int {
    // SAFETY: it points at this thread's `errno`.
    unsafe { *__errno_location() = code };
    -1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(descriptor: c_int, bytes: *const c_void, mut count: usize) -> isize {
    type Write = unsafe extern "C" fn(c_int, *const c_void, usize) -> isize;
    static WRITE: OnceLock<Write> = OnceLock::new();
    if let Some((state, _)) = watched(descriptor)
        && let Some(room) = &mut lock(&state).room
    {
        if *room == 0 {
            return fail(ENOSPC) as isize;
        }
        count = count.min(*room);
        *room -= count;
    }
    // SAFETY: the C library has a `write` of this type, which is given no more than our caller gave.
    unsafe {
        let real = WRITE.get_or_init(|| std::mem::transmute::<*mut c_void, Write>(next(c"write")));
        real(descriptor, bytes, count)
    }
}

#[unsafe(no_mangle)]
extern "C" fn fsync(descriptor: c_int) -> c_int {
    sync(descriptor, c"fsync")
}

#[unsafe(no_mangle)]
extern "C" fn fdatasync(descriptor: c_int) -> c_int {
    sync(descriptor, c"fdatasync")
}

fn sync(descriptor: c_int, name: &CStr) -> c_int {
    type Sync = extern "C" fn(c_int) -> c_int;
    let Some((state, path)) = watched(descriptor) else {
        // SAFETY: the C library has both functions, with this type, and any number is safe to give them.
        return unsafe { std::mem::transmute::<*mut c_void, Sync>(next(name)) }(descriptor);
    };
    let mut state = lock(&state);
    if state.fails_syncs {
        drop(state);
        return fail(EIO);
    }
    if !state.skips_syncs {
        state.note_sync(&path);
    }
    0
}
