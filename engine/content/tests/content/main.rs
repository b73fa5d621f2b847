//! Real folders and zips, and a server on the loopback address that stands in for ContentDB.

mod from_contentdb;
mod from_files;
mod installed;
mod rig;
mod server;
