//! Where a level's messages for one client go.

use loam_protocol::{Epoch, Event, ToClient};

use crate::{connection::Connection, messages::MemberId};

pub(crate) struct Recipient {
    pub(crate) member: MemberId,
    pub(crate) connection: Connection,
    pub(crate) epoch: Epoch,
}

impl Recipient {
    pub(super) fn send(&self, event: Event) {
        self.connection.send_message(&ToClient::Event(event));
    }
}
