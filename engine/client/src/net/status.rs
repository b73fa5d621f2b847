//! Asking a server about itself, without logging in.

use std::time::Duration;

use loam_net::Link;
use loam_protocol::{Status, ToClient, ToServer};

use super::{
    connection::{Connection, Incoming},
    disconnect::Disconnect,
};

pub struct StatusQuery(Connection);

impl StatusQuery {
    pub fn new(link: Box<dyn Link>) -> Self {
        let mut connection = Connection::new(link);
        connection.send(&ToServer::AskStatus);
        connection.flush();
        Self(connection)
    }

    /// The status and the round trip time, once they are known. Drop the query then.
    pub fn poll(&mut self) -> Result<Option<(Status, Duration)>, Disconnect> {
        match self.0.receive()? {
            Some(Incoming::Control(ToClient::Status(status))) => {
                Ok(Some((status, self.0.round_trip())))
            }
            Some(_) => Err(Disconnect::protocol_error("it did not answer with its status")),
            None => Ok(None),
        }
    }
}
