use crate::{
    BlockBatch, ChatKind, Children, CodecError, Event, Form, InputBatch, Snapshot,
    TO_CLIENT_BYTES_MAX, Text, ToClient, ToServer, Widget, Wire,
    encoding::codec::{FORMAT_PLAIN, FORMAT_ZSTD, to_bytes},
};

fn chat(length: usize) -> ToClient {
    ToClient::Event(Event::Chat(ChatKind::Notice, Text::plain("ab".repeat(length / 2))))
}

#[test]
fn the_version_message_never_changes_its_bytes() {
    assert_eq!(&ToServer::Version(300).encode()[..], [0, 0, 0xac, 0x02]);
}

#[test]
fn a_large_message_is_compressed_and_decompression_is_capped() {
    let bytes = chat(100_000).encode();
    assert!(bytes.len() < 200);
    assert_eq!(ToClient::decode(&bytes), Ok(chat(100_000)));
    let bomb = chat(TO_CLIENT_BYTES_MAX).encode();
    assert_eq!(ToClient::decode(&bomb), Err(CodecError::TooLong(TO_CLIENT_BYTES_MAX)));
}

#[test]
fn a_message_is_refused_for_the_memory_it_would_take_and_for_absurd_numbers() {
    let refusal = |message: ToClient| ToClient::decode(&message.encode()).err();
    let too_large = Some(CodecError::malformed("it would take too much memory"));
    assert_eq!([chat(256 << 10), chat((256 << 10) + 2)].map(refusal), [None, too_large]);

    // A thousand bytes that would decode to two gigabytes.
    let form = Form {
        name: String::new(),
        title: Text::plain(""),
        body: Widget::Row(Children(Vec::new())),
    };
    let mut plain = to_bytes(&ToClient::Event(Event::InventoryForm(form)), Vec::new());
    plain.pop();
    let (gaps, gap) = (16_000_000_usize, to_bytes(&Widget::Gap, Vec::new()));
    let plain = [to_bytes(&gaps, plain), gap.repeat(gaps)].concat();
    let bomb = [vec![FORMAT_ZSTD], zstd::bulk::compress(&plain, 1).unwrap()].concat();
    assert!(bomb.len() < 1000);
    assert_eq!(
        ToClient::decode(&bomb),
        Err(CodecError::malformed("it would take too much memory"))
    );

    for (ratio, is_taken) in
        [(-1e9, true), (1.1e9, false), (f32::NAN, false), (f32::INFINITY, false)]
    {
        assert_eq!(refusal(ToClient::Event(Event::DayNightRatio(Some(ratio)))).is_none(), is_taken);
    }
}

#[test]
fn a_form_nested_too_deeply_is_refused() {
    let nested = |depth| {
        let body = (0..depth).fold(Widget::Gap, |inner, _| Widget::Row(Children(vec![inner])));
        let form = Form { name: String::new(), title: Text::plain(""), body };
        ToClient::decode(&ToClient::Event(Event::ShowForm(Default::default(), form)).encode())
    };
    assert!(nested(17).is_err());
    assert!(nested(16).is_ok());
}

#[test]
fn cut_messages_are_errors_and_noise_never_panics() {
    let whole = chat(40).encode();
    assert!((0..whole.len()).all(|length| ToClient::decode(&whole[..length]).is_err()));
    let (mut rng, mut decoded) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..50_000 {
        let mut bytes = vec![FORMAT_PLAIN];
        for _ in 0..rng.usize(0..40) {
            bytes.push([rng.u8(..), rng.u8(..30), rng.u8(..3)][rng.usize(..3)]);
        }
        decoded += usize::from(ToServer::decode(&bytes).is_ok())
            + usize::from(ToClient::decode(&bytes).is_ok())
            + usize::from(BlockBatch::decode(&bytes).is_ok())
            + usize::from(InputBatch::decode(&bytes).is_ok())
            + usize::from(Snapshot::decode(&bytes).is_ok());
    }
    assert!(decoded > 100, "the noise should reach past the first bytes");
}
