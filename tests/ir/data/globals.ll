; Every kind of definition that decides a section or a row of the symbol table.
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

$inline = comdat any
$instance = comdat any
$key = comdat any

@number = dso_local global i32 1, align 4
@blank = dso_local global [3 x i64] zeroinitializer, align 8
@table = dso_local constant [3 x i16] [i16 1, i16 2, i16 3], align 2
@replaceable = weak global i32 2, align 4
@tentative = common hidden global i16 0, align 2
@guarded = protected global i8 3, align 1
@own = internal global [2 x i8] c"ab", align 1
@absent = extern_weak global i32
@elsewhere = external hidden global i32
@pointers = dso_local constant [3 x ptr] [ptr @absent, ptr @elsewhere, ptr getelementptr (i8, ptr @own, i64 1)], align 8
@text = internal unnamed_addr constant [3 x i8] c"hi\00", align 1
@wide = internal unnamed_addr constant [2 x i32] [i32 65, i32 0], align 4
@split = internal unnamed_addr constant [5 x i8] c"a\00bc\00", align 1
@pair = internal unnamed_addr constant [2 x i32] [i32 0, i32 9], align 4
@linked = internal unnamed_addr constant ptr @number, align 8
@relative = dso_local constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @relative to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @plain to i64), i64 ptrtoint (ptr @relative to i64)) to i32)], align 4
@floats = dso_local global { half, fp128, <3 x i16>, <4 x i1>, <2 x double>, i24 } { half 0xH3C00, fp128 0xL00000000000000013FFF000000000000, <3 x i16> <i16 1, i16 2, i16 3>, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, <2 x double> splat (double 1.5), i24 -2 }, align 16
@per_thread = thread_local global i32 4, align 4
@per_thread_blank = thread_local(localexec) global i64 0, align 8
@instance = linkonce_odr global i64 0, comdat, align 8
@guard = linkonce_odr hidden global i64 5, comdat($instance), align 8
@kept = internal global i64 6, align 8
@fixed = dso_local constant i32 7, section "settings", align 4
@changing = dso_local global i32 0, section ".changing", align 4
@uncleared = dso_local global i32 0, section ".bss.uncleared", align 4
@remark = dso_local constant i32 8, section ".note.remark", align 4
@steered = dso_local global i32 9, align 4 #0
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @plain, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @inline, ptr @instance }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @plain, ptr null }]

@second_name = dso_local alias void (), ptr @plain
@fallback = weak hidden alias i32, ptr @number

define dso_local void @plain() nounwind {
  ret void
}

define internal void @early() nounwind section ".text.startup" {
  ret void
}

define linkonce_odr void @inline() nounwind comdat {
  ret void
}

define weak_odr protected void @member() nounwind section "fast" comdat($key) {
  ret void
}

attributes #0 = { "data-section"="pragma" }
