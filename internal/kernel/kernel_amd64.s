#include "textflag.h"

// The row kernels take the widest block of columns that fits in registers, run
// down the listed rows, store the block, and go on to the next.
//
//	DI dst      SI start      DX table     (each at the block's first column)
//	R8 bytes in a row         R9 bytes of columns left
//	R10 end of rows           R11 minus the count of rows, counted up in CX
//	R12 the last offset at which a whole row fits the table
//	BX scale    AX the current row's offset

#define ARGUMENTS \
	MOVQ dst_base+0(FP), DI    \
	MOVQ dst_len+8(FP), R8     \
	MOVQ start_base+24(FP), SI \
	MOVQ table_base+48(FP), DX \
	MOVQ table_len+56(FP), R12 \
	MOVQ rows_base+72(FP), R10 \
	MOVQ rows_len+80(FP), R11  \
	SUBQ R8, R12               \
	SHLQ $2, R12               \
	SHLQ $2, R8                \
	MOVQ R8, R9                \
	LEAQ (R10)(R11*2), R10     \
	NEGQ R11

// Each of these applies OP to a block's registers, with their offsets and a spare register.
#define YMM2(OP) OP(0, Y0, Y14); OP(32, Y1, Y14)
#define YMM4(OP) YMM2(OP); OP(64, Y2, Y14); OP(96, Y3, Y14)
#define YMM8(OP) YMM4(OP); OP(128, Y4, Y14); OP(160, Y5, Y14); OP(192, Y6, Y14); OP(224, Y7, Y14)
// Sixteen sums leave no spare register, so they serve only for plain rows.
#define YMM16(OP) YMM8(OP); OP(256, Y8, Y8); OP(288, Y9, Y9); OP(320, Y10, Y10); OP(352, Y11, Y11); OP(384, Y12, Y12); OP(416, Y13, Y13); OP(448, Y14, Y14); OP(480, Y15, Y15)
#define ZMM1(OP) OP(0, Z0, Z14)
#define ZMM2(OP) ZMM1(OP); OP(64, Z1, Z14)
#define ZMM4(OP) ZMM2(OP); OP(128, Z2, Z14); OP(192, Z3, Z14)
#define ZMM8(OP) ZMM4(OP); OP(256, Z4, Z14); OP(320, Z5, Z14); OP(384, Z6, Z14); OP(448, Z7, Z14)

#define LOAD(at, sum, spare) VMOVUPS at(SI), sum
#define STORE(at, sum, spare) VMOVUPS sum, at(DI)
#define ADD(at, sum, spare) VADDPS at(AX), sum, sum
#define ADDTO(at, sum, spare) VADDPS at(AX), sum, spare; VMOVUPS spare, at(AX)
#define ADDY(at, sum, spare) VMULPS at(AX), Y13, spare; VADDPS spare, sum, sum
#define ADDZ(at, sum, spare) VMULPS at(AX), Z13, spare; VADDPS spare, sum, sum

#define NOSCALE
#define SCALEY VBROADCASTSS (BX)(R13*4), Y13
#define SCALEZ VBROADCASTSS (BX)(R13*4), Z13

#define BLOCKS(bytes, EACH, SCALE, OP, block, row, store, next) \
block:                       \
	CMPQ    R9, $bytes       \
	JLT     next             \
	EACH(LOAD)               \
	MOVQ    R11, CX          \
	TESTQ   CX, CX           \
	JZ      store            \
row:                         \
	MOVWQZX (R10)(CX*2), R13 \
	MOVQ    R13, AX          \
	IMULQ   R8, AX           \
	CMPQ    AX, R12          \
	JGT     done             \
	ADDQ    DX, AX           \
	SCALE                    \
	EACH(OP)                 \
	INCQ    CX               \
	JNZ     row              \
store:                       \
	EACH(STORE)              \
	ADDQ    $bytes, DI       \
	ADDQ    $bytes, SI       \
	ADDQ    $bytes, DX       \
	SUBQ    $bytes, R9       \
	JMP     block            \
next:

#define YMMBLOCKS(SCALE, OP) \
	BLOCKS(256, YMM8, SCALE, OP, block64, row64, store64, after64) \
	BLOCKS(128, YMM4, SCALE, OP, block32, row32, store32, after32) \
	BLOCKS(64, YMM2, SCALE, OP, block16, row16, store16, done)     \
	VZEROUPPER

#define ZMMBLOCKS(SCALE, OP) \
	BLOCKS(512, ZMM8, SCALE, OP, block128, row128, store128, after128) \
	BLOCKS(256, ZMM4, SCALE, OP, block64, row64, store64, after64)     \
	BLOCKS(128, ZMM2, SCALE, OP, block32, row32, store32, after32)     \
	BLOCKS(64, ZMM1, SCALE, OP, block16, row16, store16, done)         \
	VZEROUPPER

// A row out of range leaves early, with columns left in R9: the result is false.

TEXT ·addRowsAVX2(SB), NOSPLIT, $0-97
	ARGUMENTS
	BLOCKS(512, YMM16, NOSCALE, ADD, block128, row128, store128, after128)
	YMMBLOCKS(NOSCALE, ADD)
	TESTQ R9, R9
	SETEQ ret+96(FP)
	RET

TEXT ·addRowsAVX512(SB), NOSPLIT, $0-97
	ARGUMENTS
	ZMMBLOCKS(NOSCALE, ADD)
	TESTQ R9, R9
	SETEQ ret+96(FP)
	RET

TEXT ·addToRowsAVX2(SB), NOSPLIT, $0-97
	ARGUMENTS
	YMMBLOCKS(NOSCALE, ADDTO)
	TESTQ R9, R9
	SETEQ ret+96(FP)
	RET

TEXT ·addScaledRowsAVX2(SB), NOSPLIT, $0-121
	ARGUMENTS
	MOVQ scale_base+96(FP), BX
	YMMBLOCKS(SCALEY, ADDY)
	TESTQ R9, R9
	SETEQ ret+120(FP)
	RET

TEXT ·addScaledRowsAVX512(SB), NOSPLIT, $0-121
	ARGUMENTS
	MOVQ scale_base+96(FP), BX
	ZMMBLOCKS(SCALEZ, ADDZ)
	TESTQ R9, R9
	SETEQ ret+120(FP)
	RET

// Eight values at a time: their signs pick a list of places, which is written
// whole, and the count moves on by as many as were positive.
TEXT ·positiveAVX2(SB), NOSPLIT, $0-64
	MOVQ         buf_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	MOVQ         setBits+48(FP), DX
	XORQ         BX, BX
	VPXOR        Y0, Y0, Y0
	VPXOR        X1, X1, X1     // the place of the first of the eight
	MOVQ         $8, AX
	VMOVQ        AX, X2
	VPBROADCASTW X2, X2

eight:
	VCMPPS    $0x11, (SI), Y0, Y3 // 0 < x
	VMOVMSKPS Y3, AX
	POPCNTL   AX, R8
	SHLQ      $4, AX
	VPADDW    (DX)(AX*1), X1, X3
	VMOVDQU   X3, (DI)(BX*2)
	ADDQ      R8, BX
	VPADDW    X2, X1, X1
	ADDQ      $32, SI
	SUBQ      $8, CX
	JGT       eight
	VZEROUPPER
	MOVQ      BX, ret+56(FP)
	RET
