# Code objects kept as plain arrays: one at an odd address, and one inside a larger variable.
	.section .rodata
	.byte 1
	.globl scale_code
	.type scale_code, @object
scale_code:
	.incbin "o/scale-v5-gfx940.hsaco"
	.size scale_code, . - scale_code

	.type table, @object
table:
	.ascii "abc"
	.incbin "o/scale-v5-gfx940.hsaco"
	.size table, . - table
