//! The things that a file or a group holds.
//!
//! Reading makes each mesh once and counts the copies. Only when the count is known to be within the limit does
//! placing make them.

use super::{
    MAX_DEPTH, MAX_OBJECTS,
    files::Files,
    light::LightItem,
    material::{ImageIds, MaterialReader, edit_model_materials, plain_material},
    placement::{Dice, Palette, Placement},
    problem::{Problem, Result},
    shape::read_mesh,
    value::{Fields, Value},
};
use crate::{Id, Instance, Material, Scene};
use glam::{Affine3A, Vec3};
use std::{collections::HashMap, path::PathBuf, rc::Rc};

/// The most triangles that one file's shapes may store. Copies do not count again.
const MAX_SHAPE_TRIANGLES: usize = 1 << 24;

#[derive(Default)]
pub(super) struct Group {
    lights: Vec<LightItem>,
    others: Vec<(Placement, Thing)>,
    /// What placing it once makes.
    objects: u64,
    /// The levels of groups within it.
    depth: usize,
}

enum Thing {
    Shape(Palette<Instance>),
    /// An index into the builder's models.
    Model(usize, Visibility),
    Group(Rc<Group>),
}

impl Group {
    fn count(&mut self, placement: &Placement, objects_per_copy: u64) -> Result<()> {
        self.objects = self.objects.saturating_add(placement.count().saturating_mul(objects_per_copy));
        if self.objects > MAX_OBJECTS.into() {
            let message = format!("this makes {} objects and lights, and the limit is {MAX_OBJECTS}", self.objects);
            return Err(placement.problem(message));
        }
        Ok(())
    }

    fn add(&mut self, placement: Placement, thing: Thing, objects_per_copy: u64) -> Result<()> {
        self.count(&placement, objects_per_copy)?;
        self.others.push((placement, thing));
        Ok(())
    }
}

/// Turns a file's materials, groups and things into a scene.
pub(super) struct Builder<'a, 'b> {
    scene: &'a mut Scene,
    files: &'a mut Files<'b>,
    materials: Vec<Material>,
    /// By index in `materials`, and the bits of a tint.
    material_ids: HashMap<(Option<usize>, [u32; 3]), Id<Material>>,
    group_tables: Vec<Value<'a>>,
    groups: HashMap<&'a str, Rc<Group>>,
    /// The groups that are being read, outermost first.
    reading: Vec<&'a str>,
    models: Vec<Model>,
    /// Indices into `models`, by file. Entries that change no material share one.
    unedited_models: HashMap<PathBuf, usize>,
    shape_triangles: usize,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(scene: &'a mut Scene, files: &'a mut Files<'b>) -> Self {
        Self {
            scene,
            files,
            materials: Vec::new(),
            material_ids: HashMap::new(),
            group_tables: Vec::new(),
            groups: HashMap::new(),
            reading: Vec::new(),
            models: Vec::new(),
            unedited_models: HashMap::new(),
            shape_triangles: 0,
        }
    }

    pub fn build<'file: 'a>(mut self, file: &mut Fields<'file>) -> Result<()> {
        let mut reader =
            MaterialReader { files: self.files, images: &mut self.scene.images, image_ids: &mut ImageIds::new() };
        for (_, table) in file.get("material", Value::named)?.unwrap_or_default() {
            self.materials.push(reader.read(table)?);
        }
        self.group_tables = file.get("group", Value::named)?.into_iter().flatten().map(|(_, table)| table).collect();
        // A mistake in a group is reported even if nothing places it.
        for table in self.group_tables.clone() {
            self.group(table, table)?;
        }
        let everything = self.read_contents(file)?;
        self.place(&everything, Affine3A::IDENTITY, Dice::default())?;
        self.models.iter().for_each(|model| model.append_to(self.scene));
        Ok(())
    }

    fn read_contents(&mut self, fields: &mut Fields) -> Result<Group> {
        let mut group = Group::default();
        for table in fields.tables("light") {
            let light = table.table(|fields| LightItem::read(fields, self.files))?;
            group.count(&light.placement, 1)?;
            group.lights.push(light);
        }
        for table in fields.tables("shape") {
            table.table(|fields| self.read_shape(fields, &mut group))?;
        }
        for table in fields.tables("model") {
            table.table(|fields| self.read_model(fields, &mut group))?;
        }
        for table in fields.tables("place") {
            table.table(|fields| self.read_place(fields, &mut group))?;
        }
        Ok(group)
    }

    fn read_shape(&mut self, fields: &mut Fields, group: &mut Group) -> Result<()> {
        let placement = Placement::read_scaled(fields)?;
        let names = self.materials.iter().map(|material| material.name.as_str());
        let material = fields.get("material", |value| find(value, names))?;
        let (name, visibility) = (fields.name()?, Visibility::read(fields)?);
        let tints = Palette::read(fields)?;
        let palette = tints.try_map(|&tint| {
            let mesh = read_mesh(fields, placement.at, self.material_id(material, tint))?;
            self.shape_triangles += mesh.triangle_count();
            if self.shape_triangles > MAX_SHAPE_TRIANGLES {
                return Err(placement.problem(format!("the shapes have more than {MAX_SHAPE_TRIANGLES} triangles")));
            }
            self.files.stored.count_mesh(&mesh, fields.owner)?;
            let mesh = self.scene.meshes.add(mesh);
            let mut instance = Instance { name: name.clone(), ..Instance::new(mesh, Affine3A::IDENTITY) };
            visibility.apply(&mut instance);
            Ok(instance)
        })?;
        group.add(placement, Thing::Shape(palette), 1)
    }

    fn material_id(&mut self, index: Option<usize>, tint: Vec3) -> Id<Material> {
        *self.material_ids.entry((index, tint.to_array().map(f32::to_bits))).or_insert_with(|| {
            let mut material = index.map_or_else(plain_material, |index| self.materials[index].clone());
            material.base_color *= tint.min(Vec3::ONE).extend(1.0);
            material.emission *= tint;
            self.scene.materials.add(material)
        })
    }

    fn read_model(&mut self, fields: &mut Fields, group: &mut Group) -> Result<()> {
        let file = fields.need("file", Ok)?;
        let (path, mut model) = self.files.model(file)?;
        let edited = fields.get("material", |tables| edit_model_materials(tables, &mut model, self.files))?.is_some();
        let (placement, visibility) = (Placement::read_scaled(fields)?, Visibility::read(fields)?);
        let per_copy = 1 + model.instances.len() + model.lights.len();
        let index = match self.unedited_models.get(&path).filter(|_| !edited) {
            Some(&index) => index,
            None => self.store_model(model, file, group)?,
        };
        if !edited {
            self.unedited_models.insert(path, index);
        }
        group.add(placement, Thing::Model(index, visibility), per_copy as u64)
    }

    /// Counts what appending a model will store, and returns its index.
    fn store_model(&mut self, model: Scene, file: Value, group: &mut Group) -> Result<usize> {
        model.meshes.iter().try_for_each(|(_, mesh)| self.files.stored.count_mesh(mesh, file))?;
        model.images.iter().try_for_each(|(_, image)| self.files.stored.count_image(image, file))?;
        // Whatever is copied counts, or files that each include the next twice would double without end.
        let once = model.meshes.len() + model.materials.len() + model.images.len() + model.cameras.len();
        group.objects += once as u64;
        self.models.push(Model { contents: model, placements: Vec::new(), visibilities: Vec::new() });
        Ok(self.models.len() - 1)
    }

    fn read_place(&mut self, fields: &mut Fields, group: &mut Group) -> Result<()> {
        let name = fields.need("group", Ok)?;
        let table = self.group_tables[find(name, self.group_tables.iter().map(|table| table.key))?];
        let placed = self.group(table, name)?;
        group.depth = group.depth.max(placed.depth + 1);
        let per_copy = placed.objects.max(1);
        group.add(Placement::read_scaled(fields)?, Thing::Group(placed), per_copy)
    }

    /// Reads a group, unless it was read before. A loop or too deep a nest is blamed on `mention`.
    fn group(&mut self, table: Value<'a>, mention: Value) -> Result<Rc<Group>> {
        if self.reading.contains(&table.key) {
            return Err(mention.problem("this group contains itself"));
        }
        let known = self.groups.get(table.key).cloned();
        if self.reading.len() + known.as_ref().map_or(0, |group| group.depth) >= MAX_DEPTH {
            return Err(mention.problem(format!("groups are nested more than {MAX_DEPTH} deep")));
        }
        if let Some(group) = known {
            return Ok(group);
        }
        self.reading.push(table.key);
        let group = Rc::new(table.table(|fields| self.read_contents(fields))?);
        self.reading.pop();
        self.groups.insert(table.key, group.clone());
        Ok(group)
    }

    fn place(&mut self, group: &Group, world_from_group: Affine3A, dice: Dice) -> Result<()> {
        for light in &group.lights {
            light.place(self.scene, world_from_group, dice);
        }
        for (placement, thing) in &group.others {
            for spot in placement.spots(dice) {
                let world_from_item = world_from_group * spot.parent_from_item;
                if !world_from_item.matrix3.determinant().is_normal() || !world_from_item.is_finite() {
                    return Err(placement.problem("its scales multiply to a size that is too large or too small"));
                }
                match thing {
                    Thing::Shape(palette) => {
                        self.scene
                            .instances
                            .add(Instance { world_from_mesh: world_from_item, ..palette.pick(&spot).clone() });
                    }
                    Thing::Model(index, visibility) => {
                        self.models[*index].placements.push(world_from_item);
                        self.models[*index].visibilities.push(*visibility);
                    }
                    Thing::Group(inner) => self.place(inner, world_from_item, spot.dice)?,
                }
            }
        }
        Ok(())
    }
}

/// The place among `names` of the one that a value gives.
fn find<'a>(value: Value, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
    let wanted = value.text()?;
    let index = names.clone().position(|name| name == wanted);
    index.ok_or_else(|| Problem::unknown(value.span(), value.key, wanted, &names.collect::<Vec<_>>()))
}

/// A model that is stored once, and where its copies go.
struct Model {
    contents: Scene,
    placements: Vec<Affine3A>,
    /// For each placement.
    visibilities: Vec<Visibility>,
}

impl Model {
    fn append_to(&self, scene: &mut Scene) {
        if self.placements.is_empty() {
            return;
        }
        let copies = scene.append_copies(&self.contents, &self.placements);
        for (placed, visibility) in copies.placed.iter().zip(&self.visibilities) {
            for &id in placed.instances.values() {
                scene.instances.get_mut(id).into_iter().for_each(|instance| visibility.apply(instance));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Visibility {
    to_camera: bool,
    casts_shadows: bool,
}

impl Visibility {
    fn read(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            to_camera: fields.get("visible", Value::flag)?.unwrap_or(true),
            casts_shadows: fields.get("shadows", Value::flag)?.unwrap_or(true),
        })
    }

    fn apply(&self, instance: &mut Instance) {
        instance.visible_to_camera &= self.to_camera;
        instance.casts_shadows &= self.casts_shadows;
    }
}
