//! Real QUIC on loopback.

mod waiting;

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    time::Duration,
};

use bytes::Bytes;
use loam_net::{
    Channel, CloseReason, Conditions, Dialer, KnownServers, Link, Listener, NetError, QuicListener,
    Received, Relay, ServerKey, Trust,
};

use crate::waiting::eventually;

const BYTES_MAX: usize = 1 << 20;

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

fn greet(dialer: &Dialer, address: SocketAddr, trust: &Trust) -> Box<dyn Link> {
    let mut client = dialer.connect(&address.into(), trust);
    client.send(Channel::Control, "hello".into());
    client
}

fn accept(listener: &mut QuicListener) -> Box<dyn Link> {
    let mut server = eventually(|| listener.accept());
    assert_eq!(
        eventually(|| server.receive()),
        Received::Message(Channel::Control, "hello".into())
    );
    server
}

#[test]
fn every_channel_and_the_reason_for_closing_arrive_over_ipv4() -> Result<(), NetError> {
    send_on_every_channel_and_close(loopback(0))
}

#[test]
#[ignore = "needs the IPv6 loopback address"]
fn every_channel_and_the_reason_for_closing_arrive_over_ipv6() -> Result<(), NetError> {
    let address = (Ipv6Addr::LOCALHOST, 0).into();
    UdpSocket::bind(address).expect("this needs the IPv6 loopback address");
    send_on_every_channel_and_close(address)
}

fn send_on_every_channel_and_close(address: SocketAddr) -> Result<(), NetError> {
    let (key, dialer) = (ServerKey::generate()?, Dialer::new(BYTES_MAX)?);
    let mut listener = QuicListener::bind(address, &key, BYTES_MAX)?;
    let mut client = greet(&dialer, listener.address(), &Trust::Key(key.fingerprint()));
    let mut server = accept(&mut listener);
    assert_eq!(server.remote(), Some(address.ip()));
    for (channel, length) in
        [(Channel::Control, BYTES_MAX), (Channel::Bulk, 300_000), (Channel::Datagram, 1100)]
    {
        let message = Bytes::from(vec![7; length]);
        server.send(channel, message.clone());
        assert!(
            eventually(|| client.receive()) == Received::Message(channel, message),
            "{channel:?}"
        );
    }
    server.close("goodbye".into());
    assert_eq!(
        eventually(|| client.receive()),
        Received::Closed(CloseReason::ByPeer("goodbye".into()))
    );
    assert_eq!(client.receive(), None);
    Ok(())
}

#[test]
fn an_owner_who_falls_behind_loses_no_message_and_batches_keep_their_order() -> Result<(), NetError>
{
    let (key, dialer) = (ServerKey::generate()?, Dialer::new(BYTES_MAX)?);
    let mut listener = QuicListener::bind(loopback(0), &key, BYTES_MAX)?;
    let mut client = greet(&dialer, listener.address(), &Trust::Key(key.fingerprint()));
    let mut server = accept(&mut listener);
    let message = |number: u32| Bytes::from(number.to_be_bytes().repeat(number as usize % 50));
    // The client promises a batch that never comes.
    client.send_batch(&mut vec![(Channel::Datagram, "input".into())], Duration::from_secs(1));
    for first in (0..50_000).step_by(100) {
        let batch = (first..first + 100).map(|number| (Channel::Control, message(number)));
        server.send_batch(&mut batch.collect(), Duration::from_millis(100));
    }
    for number in 0..50_000 {
        let expected = Received::Message(Channel::Control, message(number));
        assert_eq!(eventually(|| client.receive()), expected);
    }
    eventually(|| (server.backlog_bytes() == 0).then_some(()));
    Ok(())
}

#[test]
fn an_overlong_message_ends_that_connection_only() -> Result<(), NetError> {
    let (key, dialer) = (ServerKey::generate()?, Dialer::new(BYTES_MAX)?);
    let (mut listener, trust) =
        (QuicListener::bind(loopback(0), &key, 100)?, Trust::Key(key.fingerprint()));
    let mut connect = || (greet(&dialer, listener.address(), &trust), accept(&mut listener));
    let (mut rude, mut polite) = (connect(), connect());

    rude.0.send(Channel::Control, vec![0; 101].into());
    let closed =
        Received::Closed(CloseReason::Failed("a message is longer than 100 bytes".to_owned()));
    assert_eq!(
        [eventually(|| rude.0.receive()), eventually(|| rude.1.receive())],
        [closed.clone(), closed]
    );
    polite.0.send(Channel::Control, vec![0; 100].into());
    assert!(matches!(eventually(|| polite.1.receive()), Received::Message(..)));
    Ok(())
}

#[test]
fn a_key_is_pinned_on_first_use_and_another_is_refused() -> Result<(), NetError> {
    let (dir, dialer) = (tempfile::tempdir().unwrap(), Dialer::new(BYTES_MAX)?);
    let (known, key_file) =
        (KnownServers(dir.path().join("known.toml")), dir.path().join("server.key"));
    let trust = Trust::FirstUse(known.clone());
    let mut address = loopback(0);
    for _restart in 0..2 {
        let mut listener =
            QuicListener::bind(address, &ServerKey::load_or_create(&key_file)?, BYTES_MAX)?;
        address = listener.address();
        let _client = greet(&dialer, address, &trust);
        accept(&mut listener);
    }

    let impostor = ServerKey::generate()?;
    let mut listener = QuicListener::bind(address, &impostor, BYTES_MAX)?;
    let mut client = greet(&dialer, address, &trust);
    let (pinned, found) =
        (ServerKey::load_or_create(&key_file)?.fingerprint(), impostor.fingerprint());
    assert_eq!(
        eventually(|| client.receive()),
        Received::Closed(CloseReason::KeyChanged { pinned, found })
    );
    assert!(listener.accept().is_none());

    known.pin(&address.into(), impostor.fingerprint())?;
    let _client = greet(&dialer, address, &trust);
    accept(&mut listener);
    assert!(matches!(
        QuicListener::bind(address, &impostor, BYTES_MAX),
        Err(NetError::PortInUse(_))
    ));
    Ok(())
}

#[test]
fn a_full_link_tells_its_backlog_and_the_reason_for_closing_overtakes_it() -> Result<(), NetError> {
    let (key, dialer, relay) = (ServerKey::generate()?, Dialer::new(BYTES_MAX)?, Relay::start()?);
    let mut listener = QuicListener::bind(loopback(0), &key, BYTES_MAX)?;
    for seed in 0..4 {
        let slow = Conditions {
            delay: Duration::from_millis(20),
            datagram_loss_percent: 5,
            bytes_per_second: Some(20_000),
        };
        let address = relay.open(listener.address(), slow, seed).unwrap();
        let mut client = greet(&dialer, address, &Trust::Key(key.fingerprint()));
        let mut server = accept(&mut listener);
        (0..90).for_each(|_| server.send(Channel::Bulk, vec![7; 10 << 10].into()));
        eventually(|| client.receive());
        assert!(server.backlog_bytes() > 600 << 10, "{}", server.backlog_bytes());
        server.close("kicked".into());
        let closure = eventually(|| match client.receive()? {
            Received::Closed(closure) => Some(closure),
            Received::Message(..) => None,
        });
        assert_eq!(closure, CloseReason::ByPeer("kicked".into()), "seed {seed}");
    }
    Ok(())
}
