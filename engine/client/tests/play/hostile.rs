//! A server that sends too much, or at an awkward moment. `loam-fuzz` has one that sends nonsense.

use std::time::Duration;

use bytes::Bytes;
use loam_client::{Client, ClientState, Intent, MediaPolicy, Options};
use loam_net::{Channel, Conditions, Link, Listener, PretendNetwork, Received};
use loam_protocol::{
    BlockBatch, Checksum, Definitions, EncodedBlock, EntityId, Epoch, Event, MediaHash, MediaInfo,
    Request, ToClient, ToServer, Translator, Welcome, Wire,
};
use loam_voxel::{Block, BlockPos, ContentId, Node, NodeBox, NodeDef, Patch, Revision, Shape};

use crate::rig::options;

const EPOCH: Epoch = Epoch(1);

struct Mock {
    client: Client,
    link: Box<dyn Link>,
}

impl Mock {
    /// The client is busy with these definitions.
    fn offering(definitions: Definitions, options: Options) -> Self {
        let (mut network, name) = (PretendNetwork::new(0), options.name.clone());
        let client = Client::new(network.connect(Conditions::default()), options);
        let mut mock = Self { client, link: network.accept().expect("it has dialled") };
        mock.send(ToClient::Welcome(Welcome { name, is_guest: true, token: None }));
        mock.send(ToClient::Offer {
            epoch: EPOCH,
            world: String::new(),
            checksum: Checksum::of(&definitions),
        });
        mock.send(ToClient::Definitions(Box::new(definitions)));
        mock
    }

    fn entered(options: Options) -> Self {
        let (mut mock, (world, body, look)) =
            (Self::offering(Definitions::default(), options), Default::default());
        let (epoch, entity) = (EPOCH, EntityId(1));
        mock.send(ToClient::Enter {
            epoch,
            world,
            entity,
            body,
            look,
            view_range_max: 32,
            is_observer: false,
        });
        mock
    }

    fn send(&mut self, message: ToClient) {
        self.send_on(Channel::Control, message.encode());
    }

    fn send_on(&mut self, channel: Channel, bytes: Bytes) {
        self.link.send(channel, bytes);
        self.client.step(&|| Duration::ZERO, &Intent::default());
    }

    fn send_blocks(&mut self, xs: std::ops::Range<i32>) {
        let (bytes, revision) = (Bytes::from(Block::filled(Node::AIR).encode()), Revision(1));
        let block =
            |x| EncodedBlock { pos: BlockPos::new(x, 0, 0), revision, bytes: bytes.clone() };
        self.send_on(
            Channel::Bulk,
            BlockBatch { epoch: EPOCH, blocks: xs.map(block).collect() }.encode(),
        );
    }

    /// Why the client has left, or nothing.
    fn complaint(&self) -> String {
        let ClientState::Ended(ending) = self.client.state() else { return String::new() };
        Translator::new("en").translate(&ending.reason)
    }
}

#[test]
fn land_without_end_makes_the_client_leave_before_its_memory_runs_out() {
    let mut mock = Mock::entered(options("ann"));
    mock.send_blocks(0..32);
    assert_eq!(mock.complaint(), "");
    mock.send_blocks(0..33);
    assert!(mock.complaint().contains("too many blocks at once"));

    // A few bytes of patch unpack a block into thousands.
    let mut mock = Mock::entered(Options { block_memory_bytes: 1 << 20, ..options("ann") });
    let (air, mut other) = (Block::filled(Node::AIR), Block::filled(Node::AIR));
    for at in 0..17 {
        other.set_node(at.into(), Node { content: ContentId(9 + at), param2: 1 + at as u8 });
    }
    let (patch, mut most_bytes) = (Patch::between(&air, &other), 0);
    for x in 0..40_000 {
        mock.send_blocks(x..x + 1);
        mock.send(ToClient::Event(Event::Patch {
            pos: BlockPos::new(x, 0, 0),
            revision: Revision(2),
            patch: patch.clone(),
        }));
        most_bytes = mock.client.play().map_or(most_bytes, |play| play.block_memory_bytes());
    }
    // The rest of the 257 MiB is in the tables that hold the blocks.
    assert!(
        mock.complaint().contains("more land than fits")
            && (200..=256).contains(&(most_bytes >> 20)),
        "{most_bytes}: {}",
        mock.complaint()
    );
}

#[test]
fn a_file_is_no_larger_than_it_was_said_to_be_and_its_name_is_no_path() {
    for (said_bytes, is_taken) in [(100, true), (99, false)] {
        let (dir, bytes) = (tempfile::tempdir().unwrap(), Bytes::from(vec![7; 100]));
        let (cache, hash) = (dir.path().join("cache"), MediaHash::of(&bytes));
        let media = vec![MediaInfo { name: "../escaped".to_owned(), hash, bytes: said_bytes }];
        let options = Options { media: MediaPolicy::Cache(cache.clone()), ..options("ann") };
        let mut mock = Mock::offering(Definitions { media, ..Definitions::default() }, options);
        mock.send(ToClient::MediaPiece { hash, bytes });
        assert_eq!(
            [mock.complaint().is_empty(), cache.join(hash.to_string()).exists()],
            [is_taken; 2]
        );
        assert!(!dir.path().join("escaped").exists());
    }
}

#[test]
fn content_with_too_many_parts_is_refused() {
    for extra in [0, 1] {
        let file = MediaInfo { name: String::new(), hash: MediaHash::of(&[]), bytes: 0 };
        let node = NodeDef {
            collision: Some(Shape::Boxes(vec![NodeBox::FULL; 1024 + extra])),
            ..NodeDef::default()
        };
        let bone = loam_protocol::Bone {
            boxes: vec![Default::default(); (1 << 17) + extra],
            ..Default::default()
        };
        let model = loam_protocol::Model {
            name: String::new(),
            texture_size: [1; 2],
            bones: vec![bone],
            clips: Vec::new(),
        };
        for definitions in [
            Definitions { media: vec![file; 65_536 + extra], ..Definitions::default() },
            Definitions { nodes: vec![node], ..Definitions::default() },
            Definitions { models: vec![model], ..Definitions::default() },
        ] {
            let complaint = Mock::offering(definitions, options("ann")).complaint();
            assert!(
                if extra == 0 { complaint.is_empty() } else { complaint.contains("too many") },
                "{complaint}"
            );
        }
    }
}

#[test]
fn a_file_that_comes_with_a_change_of_dimension_is_acknowledged_in_the_new_one() {
    let (mut mock, epoch) = (Mock::entered(options("ann")), Epoch(2));
    let file = Event::AddMedia { name: "late.png".to_owned(), bytes: Bytes::new() };
    mock.link.send(Channel::Control, ToClient::Event(file).encode());
    let (body, look) = Default::default();
    mock.send(ToClient::Cross { epoch, body, look });

    let mut receipts = Vec::new();
    while let Some(Received::Message(channel, bytes)) = mock.link.receive() {
        if channel == Channel::Control
            && let Ok(ToServer::Play(sent_in, Request::GotMedia)) = ToServer::decode(&bytes)
        {
            receipts.push(sent_in);
        }
    }
    assert_eq!(receipts, [epoch]);
}
