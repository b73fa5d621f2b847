//! What would keep a server from starting on a data folder, short of its databases.

use loam_net::ServerKey;
use loam_store::DataFolder;

/// A key or accounts that are lost or damaged, each with the way out.
pub fn data_errors(data: &DataFolder) -> Vec<String> {
    let key = data.key_file();
    let damaged = key.exists().then(|| ServerKey::load_or_create(&key).err()).flatten();
    let advice = "put it back from a backup, or delete it and start once with --accept-loss";
    let damaged = damaged.map(|cause| format!("{cause}; {advice}"));
    data.check(false).err().map(|it| it.to_string()).into_iter().chain(damaged).collect()
}
