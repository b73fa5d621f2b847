//! etcd's requests and answers. In its JSON, bytes are Base64, large numbers are text, and zeros are left out.

use base64ct::{Base64, Encoding};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, json};

/// All of the operations are applied if all of the conditions hold.
#[derive(Clone, Default)]
pub(crate) struct Transaction {
    pub(crate) conditions: Vec<Condition>,
    pub(crate) operations: Vec<Operation>,
}

/// A key that does not exist has the revisions 0, and no value.
#[derive(Clone)]
pub(crate) enum Condition {
    CreatedAt(Vec<u8>, i64),
    ChangedAt(Vec<u8>, i64),
    ValueBelow(Vec<u8>, Vec<u8>),
    ValueIs(Vec<u8>, Vec<u8>),
}

#[derive(Clone)]
pub(crate) enum Operation {
    /// The key goes with its lease, unless that is 0.
    Put {
        key: Vec<u8>,
        value: Vec<u8>,
        lease: i64,
    },
    Delete(Vec<u8>),
    Nested(Transaction),
}

impl Transaction {
    pub(crate) fn new(
        conditions: impl Into<Vec<Condition>>,
        operations: impl Into<Vec<Operation>>,
    ) -> Self {
        Self { conditions: conditions.into(), operations: operations.into() }
    }

    pub(super) fn to_json(&self) -> Value {
        let condition = |it: &Condition| match it {
            Condition::CreatedAt(key, revision) => {
                json!({ "key": encode(key), "target": "CREATE", "result": "EQUAL", "create_revision": revision })
            }
            Condition::ChangedAt(key, revision) => {
                json!({ "key": encode(key), "target": "MOD", "result": "EQUAL", "mod_revision": revision })
            }
            Condition::ValueIs(key, value) => {
                json!({ "key": encode(key), "target": "VALUE", "result": "EQUAL", "value": encode(value) })
            }
            Condition::ValueBelow(key, value) => {
                json!({ "key": encode(key), "target": "VALUE", "result": "LESS", "value": encode(value) })
            }
        };
        let operation = |it: &Operation| match it {
            Operation::Put { key, value, lease } => {
                json!({ "request_put": { "key": encode(key), "value": encode(value), "lease": lease.to_string() } })
            }
            Operation::Delete(key) => json!({ "request_delete_range": { "key": encode(key) } }),
            Operation::Nested(transaction) => json!({ "request_txn": transaction.to_json() }),
        };
        json!({
            "compare": Value::from_iter(self.conditions.iter().map(condition)),
            "success": Value::from_iter(self.operations.iter().map(operation)),
        })
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct KeyValue {
    #[serde(deserialize_with = "bytes")]
    pub(crate) key: Vec<u8>,
    #[serde(deserialize_with = "bytes")]
    pub(crate) value: Vec<u8>,
    #[serde(deserialize_with = "number")]
    pub(crate) create_revision: i64,
    #[serde(deserialize_with = "number")]
    pub(crate) mod_revision: i64,
    #[serde(deserialize_with = "number")]
    pub(crate) lease: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    #[serde(deserialize_with = "number")]
    pub(crate) revision: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Range {
    pub(super) header: Header,
    pub(super) kvs: Vec<KeyValue>,
    pub(super) more: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct TransactionResult {
    pub(crate) header: Header,
    pub(crate) succeeded: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Lease {
    #[serde(rename = "ID", deserialize_with = "number")]
    pub(super) id: i64,
    #[serde(rename = "TTL", deserialize_with = "number")]
    pub(super) seconds: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Watched {
    pub(super) events: Vec<Event>,
    pub(super) canceled: bool,
    pub(super) cancel_reason: String,
    #[serde(deserialize_with = "number")]
    pub(super) compact_revision: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) kv: KeyValue,
}

/// One message of a stream.
#[derive(Deserialize)]
pub(super) struct Streamed<T> {
    result: Option<T>,
    error: Option<Failure>,
}

impl<T> Streamed<T> {
    pub(super) fn result(self) -> Result<T, Failure> {
        self.result.ok_or_else(|| self.error.unwrap_or_default())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Failure {
    /// gRPC's, or 0 if etcd has not answered.
    #[serde(alias = "grpc_code")]
    pub(super) code: i32,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn other(cause: impl ToString) -> Self {
        Self { code: 0, message: cause.to_string() }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self::other(cause)
    }
}

pub(super) fn encode(bytes: &[u8]) -> String {
    Base64::encode_string(bytes)
}

fn bytes<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<u8>, D::Error> {
    Base64::decode_vec(&String::deserialize(from)?).map_err(D::Error::custom)
}

fn number<'a, D: Deserializer<'a>>(from: D) -> Result<i64, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
}
