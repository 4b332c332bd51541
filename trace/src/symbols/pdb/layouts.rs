//! The members and bases of classes, from a PDB.

use crate::format::{Field, Layouts, demangle_function};
use crate::sites::short_class_name;
use pdb_addr2line::pdb::{
    self, FallibleIterator, RawString, TypeData, TypeFinder, TypeIndex, TypeInformation,
};
use std::collections::{BTreeSet, HashMap};

/// Adds the classes of `wanted`, with their bases.
pub fn read_layouts(
    types: &TypeInformation,
    wanted: &BTreeSet<String>,
    layouts: &mut Layouts,
) -> pdb::Result<()> {
    let (mut finder, mut items) = (types.finder(), types.iter());
    // A base is given as a declaration, and only its name leads to its fields.
    let (mut defined, mut found) = (HashMap::new(), Vec::new());
    while let Some(item) = items.next()? {
        finder.update(&items);
        let Ok(TypeData::Class(class)) = item.parse() else { continue };
        let Some(fields) = class.fields else { continue };
        defined.insert(class.name, fields);
        // A counted class has a virtual table, and its namesake in a library may have none.
        if class.vtable_shape.is_some() && wanted.contains(&short(class.name)) {
            found.push(class.name);
        }
    }
    while let Some(class) = found.pop() {
        let name = short(class);
        if let Some(&list) = defined.get(&class).filter(|_| !layouts.0.contains_key(&name)) {
            layouts.0.insert(name, fields(&finder, list, &mut found)?);
        }
    }
    Ok(())
}

fn fields<'a>(
    finder: &TypeFinder<'a>,
    first: TypeIndex,
    bases: &mut Vec<RawString<'a>>,
) -> pdb::Result<Vec<Field>> {
    let (mut fields, mut next) = (Vec::new(), Some(first));
    while let Some(index) = next {
        let TypeData::FieldList(list) = finder.find(index)?.parse()? else { break };
        // A long list goes on in an earlier record. A later one could make a circle.
        next = list.continuation.filter(|&rest| rest < index);
        for field in list.fields {
            match field {
                TypeData::Member(member) => {
                    let Ok(offset) = member.offset.try_into() else { continue };
                    fields.push(Field {
                        offset,
                        name: member.name.to_string().into(),
                        is_base: false,
                    });
                }
                TypeData::BaseClass(base) => {
                    let TypeData::Class(class) = finder.find(base.base_class)?.parse()? else {
                        continue;
                    };
                    bases.push(class.name);
                    fields.push(Field {
                        offset: base.offset,
                        name: short(class.name),
                        is_base: true,
                    });
                }
                _ => {}
            }
        }
    }
    Ok(fields)
}

fn short(class: RawString) -> String {
    short_class_name(&demangle_function(&class.to_string()))
}
