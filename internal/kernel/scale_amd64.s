#include "textflag.h"

// EIGHT scales the eight cells from that index on.
#define EIGHT(index) \
	VPMOVZXBD (SI)(index*1), Y0     \
	VCVTDQ2PS Y0, Y0                \
	VMULPS    (R8)(index*4), Y0, Y0 \
	VADDPS    (R9)(index*4), Y0, Y0 \
	VMOVUPS   Y0, (DI)(index*4)

// The last eight cells may overlap those before them.
TEXT ·scaleAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ cells_base+24(FP), SI
	MOVQ scales_base+48(FP), R8
	MOVQ shifts_base+72(FP), R9
	SUBQ $8, CX
	XORQ AX, AX

	PCALIGN $32
more:
	EIGHT(AX)
	ADDQ $8, AX
	CMPQ AX, CX
	JLT  more
	EIGHT(CX)
	VZEROUPPER
	RET
