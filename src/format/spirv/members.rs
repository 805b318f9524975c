//! A struct's fields as the model's members.

use spirv::StorageClass;

use super::Describer;
use super::notes;
use super::packing::Rule;
use super::types::{MatrixLayout, Shape, Type};
use crate::bytes::{Error, Result, limits};
use crate::model::{Dimension, Member, Scalar, ScalarKind, Severity};

impl Describer<'_> {
    /// The members of a struct, or of an array's element. With a rule, notes explain their offsets.
    pub(super) fn members(&self, content: &Type, rule: Option<Rule>) -> Result<Vec<Member>> {
        let content = content.innermost();
        let Some(structure) = content.as_struct() else {
            return Ok(Vec::new());
        };
        self.program.spend(structure.fields.len())?;
        self.members_listed
            .update(|listed| listed + structure.fields.len() as u64);
        let mut members = Vec::with_capacity(structure.fields.len());
        for field in &structure.fields {
            let Some(offset) = field.offset else {
                let reason =
                    Error::damaged("a member's offset is not known, so the members are not listed");
                self.report_type(Severity::Warning, content.id, reason);
                return Ok(Vec::new());
            };
            let member = self.member(&field.content, field.matrix, rule)?;
            members.push(Member {
                name: self.program.owned_name(field.member),
                offset,
                ..member
            });
        }
        if let Some(rule) = rule {
            notes::explain_offsets(structure, rule, &mut members);
        }
        Ok(members)
    }

    /// The type as a member that has no name and lies at offset 0.
    pub(super) fn member(
        &self,
        content: &Type,
        matrix: MatrixLayout,
        rule: Option<Rule>,
    ) -> Result<Member> {
        self.program.spend(content.arrays().count())?;
        let element = content.innermost();
        let dialect = self.program.dialect();
        let dimensions = content.arrays().map(|array| {
            Some(Dimension {
                length: array.length,
                stride: array.stride?,
            })
        });
        let mut member = Member {
            type_name: Some(self.type_name(content)),
            size: content.size(matrix, dialect),
            specialized: content.is_specialized,
            array_stride: content.as_array().and_then(|array| array.stride),
            dimensions: dimensions.collect::<Option<_>>().unwrap_or_default(),
            element_size: content
                .as_array()
                .and_then(|_| element.size(matrix, dialect)),
            scalar: scalar(element, matrix),
            stride_note: rule.and_then(|rule| notes::padding_inside(content, matrix, rule)),
            ..Member::default()
        };
        match element.shape {
            Shape::Matrix { rows, columns, .. } => {
                member.matrix_stride = matrix.stride;
                member.row_major = Some(matrix.is_row_major);
                member.matrix_vectors = Some(matrix.vectors(rows, columns).count);
            }
            Shape::Pointer {
                storage: Some(StorageClass::PhysicalStorageBuffer),
                pointee,
                ..
            } => {
                member.pointee_stride = self.pointer_stride(element.id);
                member.points_to = pointee.and_then(|pointee| self.reference(pointee));
            }
            Shape::Struct(_) if !self.may_list_members(element) => {}
            Shape::Struct(_) if self.options.names => {
                member.members = self.members(element, rule)?
            }
            // The table needs no inner members, but the limit must fall where it does for the
            // report.
            Shape::Struct(_) => self
                .members_listed
                .update(|listed| listed + element.member_count),
            _ => (),
        }
        Ok(member)
    }

    /// Nested structs can double the members at each level. Past the limit, a struct keeps its size
    /// but lists no members.
    pub(super) fn may_list_members(&self, content: &Type) -> bool {
        let total = self
            .members_listed
            .get()
            .saturating_add(content.member_count);
        let Err(error) = limits::EXPANDED_MEMBERS.check(total) else {
            return true;
        };
        let warning = error.context("its members are not listed");
        self.report_type(Severity::Warning, content.id, warning);
        false
    }
}

pub fn scalar(content: &Type, matrix: MatrixLayout) -> Option<Scalar> {
    let (kind, size, components) = match content.shape {
        Shape::Vector(number, count) => (number.kind, number.size(), count),
        Shape::Matrix {
            number,
            rows,
            columns,
        } => (
            number.kind,
            number.size(),
            matrix.vectors(rows, columns).components,
        ),
        Shape::Pointer { size, .. } => (ScalarKind::Pointer, size, 1),
        _ => return None,
    };
    Some(Scalar {
        kind,
        size: size.try_into().ok()?,
        components: components.try_into().ok()?,
    })
}
