//! The test schemas, generated under the strictest lints that a user may set.
#![deny(warnings, missing_docs)]
#![forbid(unsafe_code)]

pub mod owned;

/// Every feature of the schema language.
pub mod features {
    xmldef_macros::include_xmldef!("schemas/features/manifest.xml", serde, views);
}

/// Names and texts that trip generators.
pub mod awkward {
    xmldef_macros::include_xmldef!("schemas/awkward/manifest.xml", serde, views);
}

/// The `awkward` schema, from the readable file. Clippy is harder on this than on a macro's output.
pub mod awkward_file {
    include!(concat!(env!("OUT_DIR"), "/xmldef/awkward/awkward.rs"));
}

/// The `features` schema, from the readable file.
pub mod features_file {
    include!(concat!(env!("OUT_DIR"), "/xmldef/features/features.rs"));
}

/// Routes of every kind and direction.
pub mod net {
    xmldef_macros::include_xmldef!("schemas/net/manifest.xml");
}

/// The messages of Google's conformance runner.
pub mod conformance {
    xmldef_macros::include_xmldef!("schemas/conformance/manifest.xml");
}

/// KBEngine's entities, beside a module that uses their types.
pub mod realm {
    xmldef_macros::include_xmldef!("schemas/realm/manifest.xml", serde);
}

/// The `realm` schema, from the client profile.
pub mod realm_client {
    include!(concat!(env!("OUT_DIR"), "/client/realm.rs"));
}

/// The `realm` schema, with what `build.rs` adds for a later version.
pub mod realm_next {
    include!(concat!(env!("OUT_DIR"), "/next/realm.rs"));
}

/// BigWorld's entities.
pub mod keep {
    xmldef_macros::include_xmldef!("schemas/keep/entities.xml", serde, views);
}

/// The `keep` schema, from the readable file.
pub mod keep_file {
    include!(concat!(env!("OUT_DIR"), "/keep/entities.rs"));
}

/// Each wording of `<Exposed>`.
pub mod doors {
    include!(concat!(env!("OUT_DIR"), "/doors/entities.rs"));
}

/// Entities in the schema language.
pub mod guild {
    xmldef_macros::include_xmldef!("schemas/guild/manifest.xml", serde, views);
}

/// The `guild` schema, from the client profile and the readable file.
pub mod guild_client {
    include!(concat!(env!("OUT_DIR"), "/guild_client/guild.rs"));
}

/// One entity whose methods answer, for a transcript.
pub mod inn {
    xmldef_macros::include_xmldef!("schemas/inn/manifest.xml");
}

/// Routes and entities for a client that tries to hurt the others.
pub mod plaza {
    xmldef_macros::include_xmldef!("schemas/plaza/manifest.xml");
}

/// Entities with timers and triggers.
pub mod clockwork {
    xmldef_macros::include_xmldef!("schemas/clockwork/manifest.xml");
}

/// A game for a node: traders who are stored, and the routes by which they log in.
pub mod bazaar {
    xmldef_macros::include_xmldef!("schemas/bazaar/manifest.xml");
}

/// A released version.
pub mod shop_old {
    xmldef_macros::include_xmldef!("schemas/shop_old/manifest.xml");
}

/// The one after it, whose build script names that release.
pub mod shop_new {
    xmldef_macros::include_xmldef!("schemas/shop_new/manifest.xml");
}

/// The manual's examples are tests too.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages!(cluster connections deploying descriptor durable dynamic engines entities evolution lua migrations node operating persistence scripts spaces time);

    #[doc = include_str!("../../docs/shared-data.md")]
    mod shared_data {}

    #[doc = include_str!(concat!(env!("OUT_DIR"), "/README.md"))]
    mod readme {}
    #[doc = include_str!(concat!(env!("OUT_DIR"), "/rust.md"))]
    mod rust {}
}
