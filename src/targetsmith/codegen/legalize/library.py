"""Which rewrites may stand for each operation. Of two that cost the same, the first is taken."""

from collections.abc import Callable
from typing import Final

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites import (
    accesses,
    arithmetic,
    bit_counts,
    carries,
    comparisons,
    conversions,
    floats,
    larger,
    products,
    runtime_calls,
    shifts,
)
from targetsmith.target import operations as op

Rewrite = Callable[[Builder, Node], Node | None]

_WIDER: Final[list[Rewrite]] = [arithmetic.use_narrow_form, arithmetic.promote]
_HELPED: Final[list[Rewrite]] = [
    *_WIDER,
    larger.part_of_a_pattern,
    runtime_calls.call_integer_helper,
]
_SUM: Final[list[Rewrite]] = [*_WIDER, carries.sum_through_carry, arithmetic.split_sum]
_LOGIC: Final[list[Rewrite]] = [
    *_WIDER,
    arithmetic.split_logic,
    arithmetic.logic_from_the_others,
    larger.logic_from_one_gate,
]
_SHIFT: Final[list[Rewrite]] = [
    *_HELPED,
    shifts.split_by_constant,
    carries.shift_through_carry,
    carries.shift_back_through_carry,
    shifts.split_by_variable,
    shifts.shift_in_steps,
    shifts.shift_by_swapping_bytes,
    shifts.shift_in_a_loop,
]
_ROTATION: Final[list[Rewrite]] = [
    arithmetic.use_narrow_form,
    shifts.rotate_the_other_way,
    shifts.rotate_by_shifts,
    shifts.rotate_by_funnel,
]
_UPPER_HALF: Final[list[Rewrite]] = [
    larger.part_of_a_pattern,
    products.upper_half_by_widening,
    products.upper_half_of_other_sign,
]
_EXTREMUM: Final[list[Rewrite]] = [*_WIDER, larger.part_of_a_pattern, arithmetic.extremum_by_select]
_COUNT: Final[list[Rewrite]] = [
    arithmetic.use_narrow_form,
    larger.part_of_a_pattern,
    bit_counts.count_wider,
    bit_counts.count_halves,
]
_REVERSAL: Final[list[Rewrite]] = [
    arithmetic.use_narrow_form,
    bit_counts.reverse_wider,
    bit_counts.reverse_halves,
    bit_counts.reverse_by_swapping,
]
_EXTENSION: Final[list[Rewrite]] = [conversions.extend, conversions.extend_in_place]
_COMPARISON: Final[list[Rewrite]] = [
    floats.compare_in_software,
    comparisons.compare_wider,
    comparisons.compare_halves,
    carries.compare_through_carry,
    comparisons.swap_operands,
    comparisons.invert_condition,
    comparisons.equality_by_difference,
    comparisons.zero_by_order,
    comparisons.zero_by_sign,
    comparisons.sign_by_shifting,
    comparisons.sign_by_masking,
    comparisons.flip_signs,
    comparisons.order_by_borrow,
]
_SOFTWARE: Final[list[Rewrite]] = [floats.compute_in_software]
_CONVERSION: Final[list[Rewrite]] = [conversions.convert_in_low_bits, floats.convert_wider]
_SIGN: Final[list[Rewrite]] = [floats.change_the_sign_bit]

LIBRARY: Final[dict[int, list[Rewrite]]] = {
    op.ADD: [*_SUM, arithmetic.add_by_subtracting],
    op.SUB: [*_SUM, arithmetic.subtract_by_complement],
    op.AND: [*_LOGIC, arithmetic.logic_from_a_sum],
    op.OR: [*_LOGIC, arithmetic.logic_from_a_sum],
    op.XOR: _LOGIC,
    op.SHL: [*_SHIFT, shifts.double, shifts.shift_by_multiplying],
    op.SRL: [
        *_SHIFT,
        shifts.shift_out_all_but_the_sign,
        shifts.logical_by_masking,
        shifts.shift_right_by_adding,
    ],
    op.SRA: [
        *_SHIFT,
        carries.sign_through_carry,
        shifts.shift_out_all_but_the_sign,
        shifts.arithmetic_from_logical,
    ],
    op.ROTL: _ROTATION,
    op.ROTR: _ROTATION,
    op.FSHL: [shifts.funnel_by_shifts],
    op.FSHR: [shifts.funnel_by_shifts],
    op.MUL: [
        *_HELPED,
        products.split_product,
        products.multiply_by_shifts,
        products.multiply_in_a_loop,
    ],
    op.MULHS: _UPPER_HALF,
    op.MULHU: [*_UPPER_HALF, products.upper_half_by_quarters],
    op.UDIV: [*_HELPED, products.divide_unsigned_by_constant, products.divide_in_a_loop],
    op.UREM: [*_HELPED, products.remainder_by_dividing, products.divide_in_a_loop],
    op.SDIV: [*_HELPED, products.divide_signed_by_constant, products.divide_magnitudes],
    op.SREM: [*_HELPED, products.remainder_by_dividing, products.divide_magnitudes],
    op.SMIN: _EXTREMUM,
    op.SMAX: _EXTREMUM,
    op.UMIN: _EXTREMUM,
    op.UMAX: _EXTREMUM,
    op.ABS: [
        arithmetic.use_narrow_form,
        larger.part_of_a_pattern,
        arithmetic.absolute_wider,
        arithmetic.absolute_by_maximum,
        arithmetic.absolute_by_mask,
        arithmetic.absolute_by_select,
    ],
    op.SADDSAT: [arithmetic.saturate_signed],
    op.SSUBSAT: [arithmetic.saturate_signed],
    op.UADDSAT: [arithmetic.saturate_unsigned],
    op.USUBSAT: [arithmetic.saturate_unsigned],
    op.CTLZ: [*_COUNT, bit_counts.count_leading_by_smearing],
    op.CTTZ: [
        *_COUNT,
        bit_counts.count_trailing_by_population,
        bit_counts.count_trailing_by_leading,
    ],
    op.CTPOP: [*_COUNT, bit_counts.count_ones_in_parallel],
    op.BSWAP: _REVERSAL,
    op.BITREVERSE: _REVERSAL,
    op.SEXT_INREG: [
        conversions.sign_extend_wider,
        conversions.sign_extend_halves,
        conversions.sign_extend_by_shifts,
        conversions.sign_extend_by_subtraction,
    ],
    op.SEXT: _EXTENSION,
    op.ZEXT: _EXTENSION,
    op.ANYEXT: [conversions.extend, conversions.extend_with_zeros],
    op.TRUNC: [conversions.truncate],
    op.BITCONVERT: [
        conversions.reinterpret,
        conversions.convert_in_low_bits,
        conversions.reinterpret_in_memory,
    ],
    op.SETCC: [*_COMPARISON, floats.compare_twice, comparisons.flag_by_select],
    op.SELECTCC: [
        comparisons.select_parts,
        comparisons.select_by_branch,
        *_COMPARISON[:6],
        comparisons.decide_by_flag,
    ],
    op.BRCC: [*_COMPARISON, comparisons.branch_on_parts, comparisons.decide_by_flag],
    op.LOAD: [
        accesses.load_parts,
        accesses.load_in_two,
        accesses.load_within_a_word,
        accesses.load_either_half,
    ],
    op.STORE: [
        accesses.store_parts,
        accesses.store_in_two,
        accesses.store_within_a_word,
        accesses.store_either_half,
    ],
    op.FADD: _SOFTWARE,
    op.FSUB: _SOFTWARE,
    op.FMUL: _SOFTWARE,
    op.FDIV: _SOFTWARE,
    op.FREM: _SOFTWARE,
    op.FSQRT: _SOFTWARE,
    op.FMA: _SOFTWARE,
    op.FMINNUM: _SOFTWARE,
    op.FMAXNUM: _SOFTWARE,
    op.FINTEGRAL: [floats.round_through_integer, *_SOFTWARE],
    op.FNEG: _SIGN,
    op.FABS: _SIGN,
    op.FCOPYSIGN: _SIGN,
    op.FPEXTEND: [floats.change_precision],
    op.FPROUND: [floats.change_precision],
    op.SINT_TO_FP: [*_CONVERSION, floats.convert_from_integer],
    op.UINT_TO_FP: [*_CONVERSION, floats.convert_from_integer],
    op.FP_TO_SINT: [*_CONVERSION, floats.convert_to_integer],
    op.FP_TO_UINT: [*_CONVERSION, floats.convert_to_integer],
}
