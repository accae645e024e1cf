//! Saves one avatar again and again, until a test kills it. It prints each value that is durable.

use xmldef_rt::store::{RowId, Store, StoreError};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::types::Item;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), StoreError> {
    let url = std::env::args().nth(1).expect("the database's URL");
    let store = Store::open(&url, DESCRIPTOR).await?;
    let (row, mut avatar) = store.load::<Avatar>(RowId(1)).await?.expect("the test made it");
    loop {
        avatar.base.gold += 1;
        avatar.cell.hp = avatar.base.gold.cast_signed();
        avatar.cell.bag = vec![Item { name: avatar.base.gold.to_string(), ..Item::default() }; 200];
        let saving = row.save(&avatar);
        if avatar.base.gold % 3 == 0 {
            saving.await?;
            println!("{}", avatar.base.gold);
        }
    }
}
