// Gives a run's answers from memory, in order. It decodes nothing, so its simulation keeps up with
// a 12 Mbaud line.
module recital #(
    parameter int H_WORDS = 2,
    parameter int SYNDROME_WORDS = 2,
    parameter int ERROR_WORDS = 2,
    parameter int VECTORS = 1
) (
    input  logic                              clk_i,
    input  logic                              rst_i,
    input  logic                              start_i,
    input  logic [                       3:0] op_i,
    output logic                              done_o,
    output logic                              compute_o,
    output logic [       $clog2(H_WORDS)-1:0] h_raddr_o,
    input  logic [                      15:0] h_rdata_i,
    output logic [$clog2(SYNDROME_WORDS)-1:0] syndrome_raddr_o,
    input  logic [                      63:0] syndrome_rdata_i,
    output logic                              error_we_o,
    output logic [   $clog2(ERROR_WORDS)-1:0] error_waddr_o,
    output logic [                      63:0] error_wdata_o,
    output logic                              fail_we_o,
    output logic                              fail_waddr_o,
    output logic                              fail_wdata_o
);
  logic [63:0] errors[VECTORS * ERROR_WORDS];
  int word_q;
  logic unused_inputs;

  initial $readmemh("errors.hex", errors);

  always_ff @(posedge clk_i) begin
    if (error_we_o) begin
      word_q <= word_q + 1;
      error_waddr_o <= error_waddr_o + 1'b1;
    end
    if (done_o) error_we_o <= 1'b0;
    if (start_i) {error_we_o, error_waddr_o} <= {1'b1, $bits(error_waddr_o)'(0)};
    if (rst_i) {error_we_o, word_q} <= '0;
  end

  assign error_wdata_o = errors[word_q];
  assign done_o = error_we_o && 32'(error_waddr_o) == ERROR_WORDS - 1;
  assign fail_we_o = done_o;
  assign {compute_o, h_raddr_o, syndrome_raddr_o, fail_waddr_o, fail_wdata_o} = '0;
  assign unused_inputs = ^{op_i, h_rdata_i, syndrome_rdata_i};
endmodule
